name: ralph-loop
description: Work on a goal, with a fresh context each round, until a check passes
inputs:
  goal:
    description: What to achieve
    required: true
  check:
    description: The command that exits 0 once the goal is met
    required: true
  max_rounds:
    type: number
    default: 10
outputs:
  summary: ${{ steps.work.output }}
steps:
  - id: rounds
    type: loop
    max: ${{ inputs.max_rounds }}
    while: "!steps.check.ok"
    steps:
      - id: work
        type: agent
        fresh_context: true
        prompt: |
          ${{ inputs.goal }}

          You are done when this command exits 0: ${{ inputs.check }}
          Fix causes, and do not weaken the check or its tests. Earlier work is in the files.

          The check's last output:
          ${{ steps.check.output || steps.check.error || '(it has not run yet)' }}
      - id: check
        type: tool
        tool: Bash
        args:
          command: ${{ inputs.check }}
        continue_on_error: true
  - type: assert
    that: steps.check.ok
    message: |
      The check still fails after ${{ inputs.max_rounds }} rounds:
      ${{ steps.check.output || steps.check.error }}
