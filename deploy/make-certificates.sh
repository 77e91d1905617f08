#!/bin/sh
# Usage: make-certificates.sh FOLDER
# Makes TLS keys for one Dask cluster, and FOLDER/dask.yaml to point DASK_CONFIG at. Existing ones are kept.
set -eu
umask 077
mkdir -p "${1:?give a folder for the keys}"
cd "$1"
[ -e dask.yaml ] && exit 0

# Every member holds the same self-signed certificate, and trusts nothing else.
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 3650 -subj /CN=wordkiln \
    -keyout key.pem -out certificate.pem 2>/dev/null

cat >dask.yaml <<END
distributed:
  comm:
    require-encryption: true
    tls:
      ca-file: "$PWD/certificate.pem"
      scheduler: &keys {cert: "$PWD/certificate.pem", key: "$PWD/key.pem"}
      worker: *keys
      client: *keys
  scheduler:
    # A frozen or unreachable worker's jobs go to others after this long, or up to twice that.
    worker-ttl: 60s
  worker:
    # A parser cannot be spilled, so a worker that paused for memory would never wake.
    memory: {target: false, spill: false, pause: false}
END
