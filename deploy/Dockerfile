# From the project's root: docker build --file deploy/Dockerfile --tag wordkiln .
FROM python:3.12-slim

WORKDIR /build
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY pipeline pipeline
COPY workers workers
COPY models models
COPY src src
RUN pip install --no-cache-dir --constraint requirements.lock .
COPY deploy/make-certificates.sh /usr/local/bin/

RUN useradd --create-home --uid 1000 wordkiln && install -d -o wordkiln /data
USER wordkiln
WORKDIR /data
ENV WORDKILN_CACHE=/data/cache
CMD ["wordkiln", "--help"]
