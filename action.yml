name: Veridic
description: Verify a trading strategy or a project's claims, and issue a certificate

inputs:
  ohlcv:
    description: Price bars. Required with strategy or signals
  strategy:
    description: Python code that maps bars to positions, as FILE or FILE:FUNC
  signals:
    description: A file of positions, in place of strategy
  project:
    description: A project's folder, in place of ohlcv and strategy
  claim:
    description: For a strategy, a file or JSON. For a project, a claim on each line
  n-trials:
    description: How many variants were tried
  commission-bps:
    description: Commission per side (5)
  slippage-bps:
    description: Slippage per side (5)
  funding-bps-per-bar:
    description: Funding on every open position (0)
  borrow-bps-per-bar:
    description: Borrow fee on short positions (0)
  costs-file:
    description: Costs by symbol
  sl-pct:
    description: Stop loss, in percent
  tp-pct:
    description: Profit target, in percent
  trail-pct:
    description: Trailing stop, in percent
  positions:
    description: auto, sign or weight
  grid:
    description: Passed to `veridic verify` as --grid
  policy:
    description: A file of the team's own thresholds
  timeout:
    description: Seconds for one call of a strategy or one run of a project
    default: "600"
  jobs:
    description: Strategy processes at a time
    default: "1"
  isolate:
    description: Run the code in the sandbox
    default: "true"
  arguments:
    description: More arguments for `veridic verify`, one on each line
  fail-on:
    description: Fail on this verdict or a worse one, and on a project whose run fails; or NEVER
    default: REJECT
  comment:
    description: Keep one comment on the pull request. Needs the permission pull-requests write
    default: "false"
  github-token:
    description: The token for that comment
    default: ${{ github.token }}
  signing-key:
    description: The text of a private key, from a secret
  upload-certificate:
    description: Upload the certificate, the HTML report and the SARIF log as an artifact
    default: "false"
  python-version:
    description: Set up this Python. By default the job's is used, with its packages
  package:
    description: >-
      Where pip gets Veridic. By default it is the one that is installed, else it is built from
      this action's source

outputs:
  verdict:
    description: PASS, PASS_WITH_WARNINGS, NEEDS_MORE_EVIDENCE or REJECT. Empty on bad input
    value: ${{ steps.report.outputs.verdict }}
  certificate:
    description: The path of the certificate
    value: ${{ steps.report.outputs.certificate }}
  key-id:
    description: The id of the key that signed it, if one did
    value: ${{ steps.report.outputs.key-id }}
  html-report:
    description: The path of the HTML report
    value: ${{ steps.report.outputs.html-report }}
  sarif:
    description: The path of the SARIF log
    value: ${{ steps.report.outputs.sarif }}

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      if: inputs.python-version != ''
      with:
        python-version: ${{ inputs.python-version }}

    - name: Install Veridic
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      # Without -I, a pip.py in the repository would run in place of pip.
      run: |
        if [[ -n $PACKAGE ]] || ! command -v veridic >/dev/null; then
          python3 -I -m pip install --quiet -- "${PACKAGE:-$GITHUB_ACTION_PATH}"
        fi

    # The only step that runs the code under test. It is given no key and no token.
    - name: Verify
      id: verify
      shell: bash
      env:
        IN_OHLCV: ${{ inputs.ohlcv }}
        IN_STRATEGY: ${{ inputs.strategy }}
        IN_SIGNALS: ${{ inputs.signals }}
        IN_N_TRIALS: ${{ inputs.n-trials }}
        IN_COMMISSION_BPS: ${{ inputs.commission-bps }}
        IN_SLIPPAGE_BPS: ${{ inputs.slippage-bps }}
        IN_FUNDING_BPS_PER_BAR: ${{ inputs.funding-bps-per-bar }}
        IN_BORROW_BPS_PER_BAR: ${{ inputs.borrow-bps-per-bar }}
        IN_COSTS_FILE: ${{ inputs.costs-file }}
        IN_SL_PCT: ${{ inputs.sl-pct }}
        IN_TP_PCT: ${{ inputs.tp-pct }}
        IN_TRAIL_PCT: ${{ inputs.trail-pct }}
        IN_POSITIONS: ${{ inputs.positions }}
        IN_GRID: ${{ inputs.grid }}
        IN_POLICY: ${{ inputs.policy }}
        IN_TIMEOUT: ${{ inputs.timeout }}
        IN_JOBS: ${{ inputs.jobs }}
        IN_CLAIM: ${{ inputs.claim }}
        PROJECT: ${{ inputs.project }}
        ISOLATE: ${{ inputs.isolate }}
        ARGUMENTS: ${{ inputs.arguments }}
        HAS_KEY: ${{ inputs.signing-key != '' }}
      run: |
        # The interpreter is named, so that a .venv in the repository is never started.
        words=(--json --no-cache --python "$(command -v python3)")
        add_lines() { while IFS= read -r line; do [[ -z $line ]] || words+=("$line"); done <<<"$1"; }

        flags=(ohlcv strategy signals n-trials commission-bps slippage-bps funding-bps-per-bar
          borrow-bps-per-bar costs-file sl-pct tp-pct trail-pct positions grid policy timeout)
        [[ -n $PROJECT ]] || flags+=(jobs claim)
        for flag in "${flags[@]}"; do
          name=IN_$(tr 'a-z-' 'A-Z_' <<<"$flag")
          [[ -z ${!name} ]] || words+=("--$flag=${!name}")
        done
        [[ $ISOLATE != false ]] || words+=(--isolation=none)
        add_lines "$ARGUMENTS"
        if [[ $HAS_KEY == true && "${words[*]}" =~ --isolation[=\ ]none ]]; then
          echo "::error::Code outside the sandbox could take the signing key. Drop one of the two."
          exit 3
        fi
        if [[ -n $PROJECT ]]; then
          words+=(-- "$PROJECT")
          add_lines "$IN_CLAIM"
        fi

        folder=$(mktemp -d "$RUNNER_TEMP/veridic-XXXXXX")
        echo "folder=$folder" >>"$GITHUB_OUTPUT"
        echo "name=${folder##*/}" >>"$GITHUB_OUTPUT"
        # The next step decides whether the job fails.
        veridic verify "${words[@]}" >"$folder/result.json" || true

    - name: Report
      id: report
      shell: bash
      env:
        FOLDER: ${{ steps.verify.outputs.folder }}
        SUBJECT: ${{ inputs.project || inputs.strategy || inputs.signals || '.' }}
        FAIL_ON: ${{ inputs.fail-on }}
        COMMENT: ${{ inputs.comment }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        VERIDIC_SIGNING_KEY: ${{ inputs.signing-key }}
      run: |
        words=(--subject="$SUBJECT" --out "$FOLDER/files" --fail-on="$FAIL_ON")
        [[ $COMMENT != true ]] || words+=(--comment)
        veridic ci report "$FOLDER/result.json" "${words[@]}"

    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() && inputs.upload-certificate == 'true' && steps.report.outputs.certificate != '' }}
      with:
        name: ${{ steps.verify.outputs.name }}
        path: ${{ steps.verify.outputs.folder }}/files
