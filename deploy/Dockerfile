# From the top of the repository: docker build -f deploy/Dockerfile -t cyclebench .
# The toolchain stays in the image, for benchstat and for KUBE.
FROM golang:1.27
# WORKDIR would create the directory as root, and make could then not write to it.
RUN useradd --create-home --uid 1000 bench && install -d -o bench -g bench /home/bench/cyclebench
USER 1000
WORKDIR /home/bench/cyclebench
ENV GOPATH=/home/bench/go
COPY --chown=1000:1000 . .
# benchstat is fetched now, so that a pod needs no network.
RUN make build && go tool benchstat /dev/null
CMD ["make", "nightly"]
