"""Command lines of PowerShell and cmd, and what they print when they fail."""

import pytest

from agent_history_core.extract import entities, failures, git, shell
from agent_history_core.extract.branches import branches_shown
from agent_history_core.extract.check_steps import check_steps
from agent_history_core.extract.here_documents import here_documents
from agent_history_core.extract.shell_changes import changing_steps
from agent_history_core.sources.events import Kind, Message


def run(command, output="", code=0):
    return Message(Kind.COMMAND, command, output=output, exit_code=code, failed=bool(code))


def working(command):
    return [step.name for step in shell.steps(command) if not step.looks]


@pytest.mark.parametrize(
    ("command", "names"),
    [
        (r"venv\Scripts\pytest.exe -q tests\unit", ["pytest"]),
        (r"& 'D:\Dev Tools\Go\bin\go.exe' vet .\...", ["go vet"]),
        (r'&"C:\Program Files (x86)\Yarn\bin\yarn.cmd" lint', ["yarn lint"]),
        (r"D:\Python312\PYTHON.EXE tools\seed.py", ["python seed.py"]),
        (r".\mvnw.cmd -q verify", ["mvnw verify"]),
        (r".\tools\Pack.ps1 -Configuration Release", ["pack.ps1"]),
        (r".\test.cmd", ["test.cmd"]),
        ("py -3.12 -m pytest", ["python -m pytest"]),
        ("NPM run build", ["npm run build"]),
        ("$env:CI='1'; $env:TZ = 'UTC'; cargo test 2>$null", ["cargo test"]),
        ("dotnet publish `\r\n  -c Release `\r\n  -o out\r\ngit push", ["dotnet publish", "git push"]),
        (r'cd "D:\code\till\"; cargo build', ["cargo build"]),
        ('git commit -m "Say `"hi; bye`""; if ($?) { git push }', ["git commit", "git push"]),
        ("@'\nimport os\nrun(it's)\n'@ | python -\nmake all", ["python", "make all"]),
        ('pwsh -NoProfile -Command "npm ci; npm test"', ["npm ci", "npm test"]),
        ("powershell.exe -NoLogo -c dotnet build", ["dotnet build"]),
        ('powershell -Command "& { cargo check }"', ["cargo check"]),
        (r"powershell -ExecutionPolicy Bypass -File .\ship.ps1 -Fast", ["ship.ps1"]),
        (r'cmd.exe /d /s /c "cd /d D:\till && call gradlew.bat build >nul"', ["gradlew build"]),
        ("cmd /c if exist dist rd /s /q dist", ["rm"]),
        ('set "CI=1" && npm test', ["npm test"]),
        ("$out = & npm test 2>&1; $out | select -Last 5", ["npm test"]),
        ("$out=npm test", ["npm test"]),
        ("Push-Location web; try { npm test } finally { Pop-Location }", ["npm test"]),
        ("if (Test-Path dist) { Remove-Item dist -Recurse } else { Write-Host 'none' }", ["rm"]),
        ("gci -r *.orig | % { ri $_ }", ["rm"]),
        ("(Get-Content a.ini) -replace 'x','y' | Set-Content a.ini", ["tee"]),
        ("'x' > a.txt", ["echo"]),
        ("$text = 'x'; $text > a.txt", ["echo"]),
        ("[IO.File]::WriteAllText($path, $text)", ["tee"]),
        ("New-Item -ItemType Directory out | Out-Null", ["mkdir"]),
        ("Restart-Service Spooler; Format-Volume -DriveLetter E", ["restart-service", "format-volume"]),
        ("npm test *>&1 | Tee-Object test.log", ["npm test"]),
        (r". .\.venv\Scripts\Activate.ps1; .venv\Scripts\activate.bat; ruff check", ["ruff check"]),
    ],
)
def test_the_working_steps_are_those_of_a_posix_shell(command, names):
    assert working(command) == names


@pytest.mark.parametrize(
    "command",
    [
        "Get-NetTCPConnection -LocalPort 80 | Format-Table -AutoSize",
        "Get-WidgetOfTomorrow | ConvertTo-Json | Out-String",
        "get-content a.py | select-object -skip 5",
        "gci -Recurse | ? { $_.Length -gt 1kb } | sort Length | ft Name, @{n='KB'; e={$_.Length / 1kb}}",
        "$i = 0; Get-Content a.py | ForEach-Object { $i++; '{0}: {1}' -f $i, $_ }",
        '(Get-Content a.py)[10..20] -join "`n"',
        '$lines = Get-Content a.py; for ($i=1; $i -le 9; $i++) { "$i $($lines[$i])" }',
        "foreach ($f in Get-ChildItem) { Write-Output $f.Name }",
        r"Set-Location D:\till; DIR /b; TYPE a.txt; findstr /n tax a.py; where.exe node",
        'pwsh -Command "Get-Content a.py"',
        r"cmd /c type docs\a.md",
        "Remove-Item dist -WhatIf",
        "Get-Date > $null; Start-Sleep 2; $ErrorActionPreference = 'Stop'",
        "[Console]::OutputEncoding = [Text.Encoding]::UTF8; rg.exe tax; git.exe status",
    ],
)
def test_looking_around(command):
    assert working(command) == []


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("update-grub; test-runner all", ["update-grub", "test-runner all"]),
        (r'cd "D:\till" && git commit -m "Say \"a; b\"" && git push', ["git commit", "git push"]),
        (r'grep "a\"; Remove-Item b" c', []),
        ("cat > a.ps1 <<'EOF'\n$a = @'\nb\n'@\nRemove-Item c\nEOF\nmake all", ["cat", "make all"]),
    ],
)
def test_a_posix_line_is_not_taken_for_powershell(command, names):
    assert working(command) == names


def test_a_guard_passes_the_exit_code_on():
    guarded = "npm ci; if ($LASTEXITCODE -ne 0) { exit 1 }; npm test; exit $LASTEXITCODE"
    assert [step.masked for step in shell.steps(guarded)] == [False, False]
    assert [step.masked for step in shell.steps("npm test | Select-Object -Last 9")] == [True, False]


@pytest.mark.parametrize(
    ("command", "check"),
    [
        (r"env\Scripts\python.exe -m pytest tests\test_tax.py", ("test", {"tests/test_tax.py"})),
        (r".\gradlew.bat assemble", ("build", set())),
        (r".\vendor\bin\phpunit.bat", ("test", set())),
        (r"& .\node_modules\.bin\eslint.ps1 .", ("lint", set())),
        ('cmd /c "npm.cmd test"', ("test", set())),
        (r"pwsh -File .\run-tests.ps1", ("test", set())),
        ("Invoke-Pester", ("test", set())),
    ],
)
def test_checks(command, check):
    assert [(found.purpose, found.targets) for found in check_steps(command)] == [check]


@pytest.mark.parametrize(
    "command",
    [
        "git commit -q -m @'\nRound the till's tax\n\nIt's `cents`; really.\n'@",
        '$message = @"\nRound the till\'s tax\n"@\ngit commit -q -m $message',
        "@'\nRound the till's tax\n'@ | git commit -q -F -",
        "$env:HUSKY=1; Git commit -q -m 'Round the till''s tax'",
        r"""& "C:\Program Files\Git\cmd\git.exe" commit -q -m "Round the till's tax`n`nIn cents." """,
    ],
)
def test_commits(command):
    assert [commit.subject for commit in git.commits_made(run(command))] == ["Round the till's tax"]


def test_staged_files_and_branches():
    assert git.staged_for([], run(r"git add src\tax.py; git commit -m x"), 0).named == ("src/tax.py",)
    assert branches_shown(run(r"sl D:\till && git.exe switch -c cents"), r"D:\till", "main") == ["cents"]
    assert branches_shown(run(r"Push-Location ..\other && git switch -c cents"), r"D:\till", "main") == []


def test_files_that_commands_write():
    [document] = here_documents("@'\nrate = 7\n'@ | Set-Content -Encoding utf8 -Path conf\\tax.ini")
    assert (document.body, document.destination()) == ("rate = 7", ("conf/tax.ini", False))
    assert changing_steps(r"Remove-Item src\old.py -Force") == [r"Remove-Item src\old.py -Force"]
    assert changing_steps(r"Remove-Item $env:TEMP\old.py -Force") == []
    assert working("@'\n" + "long line\n" * 900 + "'@ | Out-File a.txt; make all") == ["tee", "make all"]


def test_the_graph_gets_commands_and_paths():
    found = entities.entities(run(r"py -m pytest D:\till\tests\test_tax.py"), [], [], r"D:\till")
    assert set(found) == {"command:python -m pytest", "path:tests/test_tax.py"}


MESSAGE = r"The directory D:\till\out is not empty."
CATEGORY = "    + CategoryInfo          : WriteError: (:) [Move-Item], IOException\n    + FullyQualifiedErrorId : "


@pytest.mark.parametrize(
    "output",
    [
        f"Move-Item: {MESSAGE}",
        f"Move-Item: \nLine |\n   2 |  Move-Item a out\n     |  ~~~~~~~~~~~~~~~\n     | {MESSAGE}",
        f"move : {MESSAGE}\nAt line:1 char:1\n+ move a out\n+ ~~~~~~~~~~\n{CATEGORY}MoveError".replace("\n", "\r\n"),
        f"Move-Item : {MESSAGE}\nIn Zeile:1 Zeichen:1\n+ Move-Item a out\n+ ~~~~~~~~~~~~~~~\n{CATEGORY}MoveError",
    ],
)
def test_each_layout_of_an_error_has_one_signature(output):
    lines = failures.error_lines(output, failed=False)
    assert list(map(failures.signature, lines)) == ["The directory <path> is not empty."]


@pytest.mark.parametrize(
    "output",
    [
        f"git : Switched to branch 'cents'\nAt line:1 char:1\n+ git switch cents\n+ ~~~\n{CATEGORY}NativeCommandError",
        "Content-Type: text/html\nUser-Agent: Mozilla/5.0 (X11; Linux x86_64)\nSet-Cookie: a=b",
    ],
)
def test_progress_and_headers_are_no_errors(output):
    assert failures.error_lines(output, failed=False) == []
