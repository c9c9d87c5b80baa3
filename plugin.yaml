# The krew manifest's source. `make dist` fills in the ${...} values, keeps the platforms that it
# built, and writes the installable result to dist/drarbac.yaml.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: drarbac
spec:
  version: v${VERSION}
  homepage: ${HOMEPAGE}
  shortDescription: Check autoscaler RBAC for DRA and patch the gaps
  description: |
    Finds Cluster Autoscaler and Karpenter, works out what their versions and
    flags need, in resource.k8s.io (Dynamic Resource Allocation) and beyond, and
    asks the API server whether their service accounts have it. For each gap it
    shows the effect and the cause, and prints or applies a minimal RBAC patch.
    It can also judge an upgrade in advance, a GitOps repository, a Terraform
    plan, many contexts, or schedulers, Kueue and DRA drivers.
  caveats: |
    For tab completion, save the output of `kubectl drarbac completion kubectl`
    as an executable file named kubectl_complete-drarbac in a folder on PATH.
  platforms:
    - selector:
        matchLabels: {os: linux, arch: amd64}
      uri: ${RELEASE_URL}/kubectl-drarbac_v${VERSION}_linux_amd64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-drarbac
    - selector:
        matchLabels: {os: linux, arch: arm64}
      uri: ${RELEASE_URL}/kubectl-drarbac_v${VERSION}_linux_arm64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-drarbac
    - selector:
        matchLabels: {os: darwin, arch: amd64}
      uri: ${RELEASE_URL}/kubectl-drarbac_v${VERSION}_darwin_amd64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-drarbac
    - selector:
        matchLabels: {os: darwin, arch: arm64}
      uri: ${RELEASE_URL}/kubectl-drarbac_v${VERSION}_darwin_arm64.tar.gz
      sha256: ${SHA256}
      bin: kubectl-drarbac
