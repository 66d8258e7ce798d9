#!/usr/bin/env bash
# Trains the bundled classifier. docs/models.md says where the data comes from.
# Usage: recipes/sentiment.sh DATA WORK
set -euo pipefail
data=$1 work=$2 here=$(dirname "$0")

mkdir -p "$work/made"
python "$here/sentiment_data.py" "$data" "$work/made"
PYTHONPATH=$here${PYTHONPATH:+:$PYTHONPATH} python -m teachers.opinions "$data" "$work/made"
python "$here/film_reviews.py" "$data/sentiment/movies/train.tsv.xz" "$work/made/films.tsv"

dev=()
for name in books chnsenticorp movies shopping takeaway weibo; do
    dev+=(--dev "$data/sentiment/$name/dev.tsv.xz")
done

xz -dc "$data"/sentiment/*/train.tsv.xz | cut -f2 > "$work/raw.txt"
rnnserve train vectors "$work/raw.txt" --width 48 --epochs 1 --out "$work/vec"

# Dev improves mostly as the learning rate falls, so the run must not stop early.
rnnserve train sentiment "$data"/sentiment/{books,chnsenticorp,shopping,takeaway,weibo}/train.tsv.xz \
    "$work"/made/{films,posts,prose}.tsv \
    --auxiliary "$work/made/composed.tsv" --domains --lexicon "$work/made/lexicon.tsv" \
    "${dev[@]}" --dev "$work/made/neutral-dev.tsv" \
    --rename-label 0=negative --rename-label 1=positive \
    --prior neutral 0.8 --width 64 --learning-rate 0.005 --epochs 8 --patience 8 \
    --vectors "$work/vec" --checkpoint "$work/sentiment.checkpoint" \
    --out "$here/../models/rnnserve_models/bundled/sentiment" \
    --credit "ChnSentiCorp: Songbo Tan. Shopping and takeaway reviews: SophonPlus/ChineseNlpCorpus. \
Film and book reviews: Douban's users, collected by bbublm, czx1220, HobartWayne and dbiir/UER-py. \
Weibo posts: SMP2020 (Harbin Institute of Technology) and dengxiuqi/WeiboSentiment. Neutral prose, \
model-labelled by rule: KdConv (Zhou et al. 2020), CrossWOZ (Zhu et al. 2020), HowToCook's \
contributors, LawRefBook/Laws, CSL (Li et al. 2022), THUCNews (Tsinghua), CLUENER (Xu et al. 2020), \
Microsoft Research Asia, Universal NER (Mayhew et al. 2024), Zhang and Yang 2018, Jie et al. 2019, \
the State Language Commission's corpus, and Wikipedia's and Tatoeba's contributors. Orders, negations and contrasts: \
model-labelled, from templates and the reviews' clauses. Words' scores: \
model-labelled by Google's bert-base-chinese and Sentence Transformers' \
paraphrase-multilingual-MiniLM-L12-v2, fine-tuned. Word list: jieba. Character variants: OpenCC." \
    --terms "Research only. Part of the film reviews is for non-commercial use, and most of the \
other corpora state no terms. Universal NER and Wikipedia are CC BY-SA, which is share-alike, and Tatoeba is \
CC BY 2.0 FR. KdConv, CrossWOZ, CSL and OpenCC are Apache-2.0, and jieba MIT." \
    --notes "It labels Chinese reviews and posts positive, negative or neutral. Neutral means that the \
text holds no opinion, not that it is lukewarm. It misses sarcasm and similes, and may take a \
complaint that is put as a bare fact or a question for neutral. Other languages are uncertain."
