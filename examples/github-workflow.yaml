# Copy to .github/workflows/. It checks the manifests in deploy/, and needs no cluster.
# docs/ci.md has the arguments for other ways of installing.
name: Autoscaler permissions

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  drarbac:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      actions: read # The upload needs it in a private repository.
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Install the plugin
        working-directory: ${{ runner.temp }}
        env:
          # Two variables of your repository: a linux_amd64 release archive, and its checksum.
          DRARBAC_URL: ${{ vars.DRARBAC_URL }}
          DRARBAC_SHA256: ${{ vars.DRARBAC_SHA256 }}
        run: |
          curl --fail --silent --show-error --location --output drarbac.tar.gz "$DRARBAC_URL"
          echo "$DRARBAC_SHA256  drarbac.tar.gz" | sha256sum --check
          mkdir drarbac
          tar -xzf drarbac.tar.gz -C drarbac
          echo "$PWD/drarbac" >>"$GITHUB_PATH"

      # This step is the gate. Add --fail-on warning to both commands for a stricter one.
      - name: Check
        id: check
        run: |
          kubectl-drarbac check -R -f deploy -o markdown >>"$GITHUB_STEP_SUMMARY" || true
          kubectl-drarbac check -R -f deploy -o sarif >drarbac.sarif

      - name: Show the findings on their lines
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: drarbac.sarif
          category: drarbac
