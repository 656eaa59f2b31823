#!/usr/bin/env bash
# Freezes a small home as homes/VERSION-FORMAT, which homes.rs then opens in every later Tollgate. Run it
# once for each release that changes a stored format, and never for one that is there:
#
#     tests/frozen/make-home.sh target/release/tollgate
#
# It needs Linux, jq and sqlite3. It works in namespaces of its own, so that the journal names no real
# folder, user or machine. The token, the secret and the key in a frozen home open nothing else.
set -euo pipefail

if [[ ${1-} != --inside ]]; then
  exec unshare --user --map-root-user --mount --uts "$0" --inside "$(realpath "$1")"
fi
program=$2
homes=$(realpath "$(dirname "$0")")/homes

hostname office
mount -t tmpfs none /srv
cd /srv
tollgate() {
  env -i TOLLGATE_HOME=/srv/home TOLLGATE_CACHE=/srv/cache TOLLGATE_KEYRING=off \
    unshare --user --map-user=65534 "$program" "$@"
}

mkdir home books
# The plan that waits, and the artifact, must outlast the project.
cat > home/tollgate.toml <<END
version = 1

[limits]
deadline_seconds = 300
plan_seconds = 3000000000
artifact_seconds = 3000000000

[callers.bookkeeper]
allow = ["ledgerr_*", "adder.*"]
END
cat > books/january.csv <<END
Date,Description,Amount,Balance
2025-01-06,Invoice 31,3400.00,3400.00
2025-01-08,Desk rent,-220.00,3180.00
2025-01-10,Café,-4.50,3175.50
END

# A component that exports add(left: u32, right: u32) -> u32. No compiler makes it, so that its digest,
# which the signature and the plan are bound to, never changes.
xxd -r -p > adder.wasm <<END
0061736d0d000100
0129 0061736d01000000 01070160027f7f017f 03020100 070701036164640000 0a09010700200020016a0b
020401000000 0712014002046c65667479057269676874790079 0609010000010003616464
0806010000000000 0b09010003616464010000
END
tollgate plugin keygen maker
tollgate plugin sign adder.wasm --key maker.key
tollgate trust add maker maker.pub
tollgate plugin install adder.wasm --effects commit --yes
tollgate grant ledger --read books
tollgate journal archive archive.jsonl --before 2200-01-01

token=$(tollgate token create bookkeeper | jq .token)
tollgate token create bookkeeper > revoked.json
tollgate token revoke "$(jq -r .id revoked.json)"
echo of-no-use | tollgate secret set kiosk key --origin https://kiosk.example

call() { tollgate call --as bookkeeper "$@"; }
call ledgerr_documents.ingest_file path=books/january.csv account_id=checking currency=USD
call ledgerr_review.set_rule name=rent description_contains=rent category=Expenses:Rent
applied=$(call ledgerr_reconciliation.commit account_id=checking allow_unclassified=true --plan | jq -r .id)
tollgate approve "$applied" --apply
waiting=$(call adder.add left=2 right=3 --plan | jq -r .id)
call ledgerr_tax.export_beancount
artifact=$(tollgate artifacts list | jq -r '.artifacts[0].id')
checkpoint=$(tollgate backup backup.db | jq .checkpoint)

dump() {
  sqlite3 "$1" .dump
  echo "PRAGMA user_version = $(sqlite3 "$1" 'PRAGMA user_version');"
  echo "PRAGMA journal_mode = $(sqlite3 "$1" 'PRAGMA journal_mode');"
}
out=$homes/$("$program" --version | cut -d ' ' -f 2)-$(sqlite3 home/tollgate.db 'PRAGMA user_version')
mkdir "$out"
dump home/tollgate.db > "$out/tollgate.sql"
dump backup.db > "$out/backup.sql"
install -m 644 home/tollgate.toml home/secret.key archive.jsonl "$out"
jq . > "$out/facts.json" <<END
{
  "token": $token, "revoked_token": $(jq .token revoked.json), "applied": "$applied",
  "waiting": "$waiting", "artifact": "$artifact", "checkpoint": $checkpoint,
  "artifact_sha256": "$(tollgate artifacts get "$artifact" | sha256sum | cut -d ' ' -f 1)"
}
END
