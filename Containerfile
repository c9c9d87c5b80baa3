# The release archive and nothing else. Run `make dist` first.
FROM scratch
ARG TARGETARCH
ADD dist/kubectl-drarbac_v*_linux_${TARGETARCH}.tar.gz /
USER 65532:65532
ENTRYPOINT ["/kubectl-drarbac"]
