#!/usr/bin/env bash
# Fine-tunes a pretrained teacher, and has it label raw text for the segmenter and the entity model.
# It needs the teachers extra, and takes about an hour on one core. Labels that exist are kept.
# Usage: recipes/teach_tagging.sh DATA WORK
set -euo pipefail
data=$1 work=$2
export PYTHONPATH=$(dirname "$0")${PYTHONPATH:+:$PYTHONPATH}
[ -e "$work/taught.jsonl" ] && exit

python -m entity_data "$data" "$work/entities"
python -m teachers.tagging "$data" "$work/entities" "$work/teacher.pt"
python -m teachers.labelling "$data" "$work/teacher.pt" "$work/taught.draft"
mv "$work/taught.draft" "$work/taught.jsonl"
