name: parallel-review
description: Review a change from three sides at once, then vote on it
inputs:
  target:
    description: What to review
    default: the uncommitted changes in this repository
outputs:
  verdict: ${{ steps.verdict.output }}
  correctness: ${{ steps.correctness.output }}
  security: ${{ steps.security.output }}
  tests: ${{ steps.tests.output }}
steps:
  - id: reviews
    type: parallel
    steps:
      - id: correctness
        type: agent
        fresh_context: true
        read_only: true
        prompt: Review ${{ inputs.target }} for wrong results and unhandled cases. Give the file, line and a failing input for each.
      - id: security
        type: agent
        fresh_context: true
        read_only: true
        prompt: Review ${{ inputs.target }} for injection, leaked secrets and missing access checks. Give the file and line of each.
      - id: tests
        type: agent
        fresh_context: true
        read_only: true
        prompt: Review ${{ inputs.target }} for behaviour that no test covers, and tests that cannot fail. Give the file and line of each.
  - id: verdict
    type: vote
    options: [approve, reject]
    prompt: |
      These are three reviews of ${{ inputs.target }}. Reject it only for a concrete fault.

      Correctness: ${{ steps.correctness.output }}

      Security: ${{ steps.security.output }}

      Tests: ${{ steps.tests.output }}
