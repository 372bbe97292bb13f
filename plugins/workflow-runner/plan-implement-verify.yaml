name: plan-implement-verify
description: Plan without editing, carry out the plan, and prove it with a check
inputs:
  goal:
    description: What to achieve
    required: true
  check:
    description: The command that exits 0 once the goal is met
    required: true
  max_rounds:
    type: number
    default: 3
outputs:
  plan: ${{ steps.plan.output }}
  summary: ${{ steps.implement.output }}
steps:
  - id: plan
    type: agent
    fresh_context: true
    read_only: true
    prompt: |
      Read the code, and write a short numbered plan that names the files to change.
      Goal: ${{ inputs.goal }}
  - id: rounds
    type: loop
    max: ${{ inputs.max_rounds }}
    while: "!steps.check.ok"
    steps:
      - id: implement
        type: agent
        prompt: |
          Goal: ${{ inputs.goal }}
          Carry out what is left of this plan:
          ${{ steps.plan.output }}

          You are done when this command exits 0: ${{ inputs.check }}
          Its last output:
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
