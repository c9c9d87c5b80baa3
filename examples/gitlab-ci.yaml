# Add to .gitlab-ci.yml. It checks the manifests in deploy/, and needs no cluster.
# docs/ci.md has the arguments for other ways of installing.
# Set two CI/CD variables: DRARBAC_URL, a linux_amd64 release archive, and DRARBAC_SHA256.
autoscaler-permissions:
  stage: test
  image: buildpack-deps:bookworm-curl
  before_script:
    - curl --fail --silent --show-error --location --output drarbac.tar.gz "$DRARBAC_URL"
    - echo "$DRARBAC_SHA256  drarbac.tar.gz" | sha256sum --check
    - mkdir .drarbac
    - tar -xzf drarbac.tar.gz -C .drarbac
  script:
    - .drarbac/kubectl-drarbac check -R -f deploy || true # For the job's log.
    # This line is the gate. Add --fail-on warning for a stricter one.
    - .drarbac/kubectl-drarbac check -R -f deploy -o junit >drarbac.xml
  artifacts:
    when: always
    reports:
      junit: drarbac.xml
