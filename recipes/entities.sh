#!/usr/bin/env bash
# Trains the bundled entity model. docs/models.md says where the data comes from.
# Usage: recipes/entities.sh DATA WORK
set -euo pipefail
data=$1 work=$2 recipes=$(dirname "$0")
corpora=$data/entities
own=$work/entities

python "$recipes/entity_data.py" "$data" "$own"
"$recipes/teach_tagging.sh" "$data" "$work"
python "$recipes/taught_names.py" "$work/taught.jsonl" > "$own/taught.jsonl"
awk 'NR % 3 == 0' "$own/taught.jsonl" > "$own/some-taught.jsonl"

main=("$corpora"/{msra,msra,wikipedia}/train.jsonl.xz "$own/everyday.jsonl")
dev=(--dev "$corpora/wikipedia/dev.jsonl.xz" --dev "$own/weibo-dev.jsonl"
    --dev "$corpora/msra/dev.jsonl.xz")

about=(--credit "MSRA: Microsoft Research Asia. Universal NER's Chinese GSDSimp: Mayhew et al. 2024. \
Weibo NER: Peng and Dredze 2015, He and Sun 2016. CLUENER: Xu et al. 2020. Resume NER: Zhang and \
Yang 2018. People's Daily, January 1998: Peking University and Fujitsu, with its parts of speech \
turned into spans by rule. Text that a teacher labelled, which is Google's bert-base-chinese, \
fine-tuned: HowToCook, KdConv, CrossWOZ, CSL, THUCNews, Wikipedia, Tatoeba, TICO-19, Linux China, \
Cataclysm: Dark Days Ahead, the State Language Commission's corpus, and the reviews and posts of \
the sentiment model. Word lists: jieba, THUOCL \
(Tsinghua University), CC-CEDICT (MDBG), NameMoe's company names and Japanese names, and modood's \
administrative divisions. Character variants: OpenCC." \
    --terms "Research only. MSRA, CLUENER, Resume NER and People's Daily state no terms. Universal \
NER and CC-CEDICT are CC BY-SA 4.0, and Weibo NER's labels CC BY-SA 3.0, all share-alike; the posts \
are under Weibo's terms of service. NameMoe's lists are from Apache-2.0 repositories, and the \
Japanese names from Wikipedia (CC BY-SA). jieba's dictionary and THUOCL are MIT, the divisions \
WTFPL, HowToCook is in the public domain, and OpenCC is Apache-2.0. Of the text that the teacher \
labelled, most states no terms, some reviews are non-commercial, Wikipedia and Cataclysm are \
CC BY-SA, and Tatoeba is CC BY 2.0 FR.")

rnnserve train entities "${main[@]}" "$own/taught.jsonl" "${dev[@]}" \
    --auxiliary "$own/people-daily.jsonl" --auxiliary "$own/cluener.jsonl" \
    --auxiliary "$own/resume.jsonl" \
    --lexicon "$own/cc-cedict.txt" --lexicon "$own/thuocl.txt" \
    --lexicon "$own/places.txt" --lexicon "$own/companies.txt" \
    --width 64 --epochs 6 "${about[@]}" --out "$work/entities-1"

# MSRA counts three times here: Wikipedia's labels skip a name that modifies a noun, as in 中国法律.
rnnserve train entities "$corpora/msra/train.jsonl.xz" "${main[@]}" \
    "$own"/{variants,some-taught}.jsonl "${dev[@]}" \
    --from "$work/entities-1" --epochs 3 --learning-rate 0.002 \
    --checkpoint "$work/entities.checkpoint" \
    --out "$recipes/../models/rnnserve_models/bundled/entities" \
    "${about[@]}" \
    --notes "It finds people (PER), places (LOC) and organisations (ORG) in Chinese of either \
script. It is best on news and encyclopaedic text, and misses many nicknames and brands in social \
media. Names in Latin letters are mostly beyond it. Do not rely on it alone to make a text \
anonymous. The scores are on MSRA, Wikipedia and Weibo together."
