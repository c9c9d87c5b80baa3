# Copy to .github/workflows/. It checks the plan of the root module in infra/.
name: Autoscaler permissions in the plan

on:
  pull_request:

permissions:
  contents: read

jobs:
  drarbac:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false # It would print the plan, and its secrets, to the log.

      - uses: azure/setup-helm@v4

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

      # Log in to your backend and your cloud before this step.
      - name: Plan
        working-directory: infra
        run: |
          terraform init -input=false
          terraform plan -input=false -out=tfplan

      # This step is the gate. The plan holds secrets in clear, so it only goes through a pipe.
      - name: Check
        working-directory: infra
        run: |
          terraform show -json tfplan |
            kubectl-drarbac check --render -f - -o markdown >>"$GITHUB_STEP_SUMMARY"
