"""python3 drive.py PATH_TO_MINICODE PROMPT"""

import json
import subprocess
import sys

program, prompt = sys.argv[1:]
done = subprocess.run(
    [program, "-p", "--output-format", "json", "--", prompt],
    stdin=subprocess.DEVNULL,
    stdout=subprocess.PIPE,
)
report = json.loads(done.stdout)
print(report["result"])
sys.exit(0 if report["ok"] else 1)
