#!/usr/bin/env bash
# Trains the bundled segmenter. docs/models.md says where the data comes from.
# Usage: recipes/segmenter.sh DATA WORK
set -euo pipefail
data=$1 work=$2 recipes=$(dirname "$0")
corpora=$data/segmentation
news=$corpora/people-daily

mkdir -p "$work/cc-cedict"
xz -dc "$data"/translation/cc-cedict/*.xz | cut -f1 > "$work/cc-cedict/headwords.txt"

dev=(--dev "$news/dev.txt.xz" --dev "$corpora/novel/dev.txt.xz")
train() {
    rnnserve train segmenter "$news/train.txt.xz" "${dev[@]}" \
        --auxiliary "$corpora/balanced/train.txt.xz" --auxiliary "$corpora/sxu/train.txt.xz" \
        --lexicon "$corpora/thuocl/words.tsv.xz" --lexicon "$work/cc-cedict/headwords.txt" "$@"
}

# The first model knows only the segmented corpora. With jieba, it labels today's text.
train --epochs 7 --out "$work/plain"
python "$recipes/segmenter_data.py" "$data" "$work/plain" "$news/train.pos.txt.xz" "$work/modern"

credit="People's Daily, January 1998: Peking University and Fujitsu. Balanced corpus: the \
State Language Commission (inferred), from liwenzhu/corpusZh. SXU corpus: Shanxi University. \
For dev only, a novel: Ye et al. 2019, and the Chinese Weibo Treebank: Wang, Kong, Mazaitis and \
Cohen 2014. Model-labelled text: KdConv, CrossWOZ, HowToCook, \
LawRefBook, CSL, THUCNews, Tatoeba, Linux China, Wikipedia, TICO-19, Cataclysm: Dark Days Ahead, \
and the reviews and posts of the sentiment model. Its teacher is Google's bert-base-chinese, \
fine-tuned. Entity spans: Jie et al. 2019 and CLUENER2020. Word lists: jieba, THUOCL \
(Tsinghua University), CC-CEDICT (MDBG), NameMoe's company names and modood's places. Character \
variants: OpenCC."
terms="Research only. The People's Daily, balanced and SXU corpora, the entity spans and \
most of the reviews state no terms, and some reviews are non-commercial. The novel is from an \
MPL-2.0 repository. CC-CEDICT, Wikipedia and Cataclysm are CC BY-SA, and Tatoeba is CC BY 2.0 FR. \
The rest are from repositories under MIT, Apache-2.0 or looser terms, or are laws."
student=$work/first/segmenter
train --partial "$work/modern/raw.part" --partial "$work/modern/swapped.part" \
    --lexicon "$work/modern/words.txt" --embedding-size 16 --epochs 6 \
    --credit "$credit" --terms "$terms" --out "$student"

"$recipes/teach_tagging.sh" "$data" "$work"
python "$recipes/taught_cuts.py" "$work/taught.jsonl" "$student" "$news/train.txt.xz" "$work/modern"
fine_tune() {
    rnnserve train segmenter "$news/train.txt.xz" "${dev[@]}" \
        --partial "$work/modern/taught.part" --credit "$credit" --terms "$terms" "$@"
}
fine_tune --from "$student" --partial "$work/modern/swapped.part" \
    --epochs 5 --learning-rate 0.004 --out "$work/second/segmenter"
fine_tune --from "$work/second/segmenter" --dev "$corpora/weibo/dev.txt.xz" \
    --epochs 3 --learning-rate 0.003 --seed 3 --out "$work/segmenter"

rnnserve train tags "$news/train.pos.txt.xz" "$work"/modern/{swapped,taught}.pos \
    --from "$work/segmenter" --dev "$news/dev.pos.txt.xz" --epochs 4 \
    --checkpoint "$work/tags.checkpoint" \
    --out "$recipes/../models/rnnserve_models/bundled/segmenter" \
    --credit "People's Daily, January 1998, a copy with other names and terms swapped in, and \
the model-labelled text of the segmenter." \
    --terms "research only." \
    --notes "It cuts to the PKU standard, and tags with People's Daily's tags. The word scores are \
on news, a novel and posts together. tag_f1 and the learning curve are the tags', on news alone."
