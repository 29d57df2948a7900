import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from server.running import TOKEN

MANUAL = Path(__file__).parents[2] / "docs" / "http.md"


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_manuals_requests_work(start, folder):
    server = start("serve", folder, "--workers=1")
    environment = {"PATH": os.environ["PATH"], "SAYWHY_TOKEN": TOKEN}
    answers = []
    for command in re.findall(r"^\$ (curl (?:.*\\\n)*.*)", MANUAL.read_text(), re.MULTILINE):
        command = command.replace("localhost:8000", server.url)
        done = subprocess.run(command, shell=True, env=environment, capture_output=True, check=True)
        answers.append(json.loads(done.stdout))
    plain, visitors, receipt = answers
    assert (len(plain["items"]), len(visitors["items"]), receipt["added"]) == (3, 10, 1)
