"""The installed tools work for an ordinary user, from wherever the tree is moved, with no build tree."""

import json
import os
import pathlib
import pwd
import re
import shlex
import shutil
import subprocess
import tempfile

import pytest

import harness
import manual

TOOLS = ["clcapture", "clreplay", "clinspect"]
IS_ROOT = os.geteuid() == 0
NOBODY = pwd.getpwnam("nobody")
AS_NOBODY = ["setpriv", f"--reuid={NOBODY.pw_uid}", f"--regid={NOBODY.pw_gid}", "--clear-groups"]
AS_USER = AS_NOBODY if IS_ROOT else []


def hiding(*folders):
    """The start of a command that sees these folders empty. None where that is not allowed."""
    mounts = " && ".join(f"mount -t tmpfs none {shlex.quote(str(folder))}" for folder in folders)
    words = ["unshare", "--mount", *([] if IS_ROOT else ["--map-root-user"]),
             "sh", "-c", f'{mounts} && exec "$@"', "-"]
    return words if subprocess.run([*words, "true"], capture_output=True).returncode == 0 else None


class User:
    """Has a home outside the checkout, and none of our variables."""

    def __init__(self, home):
        self.home = home
        self.confinement = []

    def take(self, path):
        if IS_ROOT:
            harness.run("chown", "-R", f"{NOBODY.pw_uid}:{NOBODY.pw_gid}", path)

    def run(self, *command, path="/usr/bin:/bin", **options):
        variables = [f"HOME={self.home}", f"PATH={path}", f"OCL_ICD_VENDORS={harness.ICD_FILES['pocl']}"]
        return harness.run(*self.confinement, *AS_USER, "env", "-i", *variables, *command, cwd=self.home,
                           **options).stdout


@pytest.fixture
def user():
    with tempfile.TemporaryDirectory() as home:
        user = User(pathlib.Path(home))
        shutil.copy(harness.app("fidelity"), home)
        user.take(home)
        yield user


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    harness.run("cpack", "--config", harness.BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder)
    (deb,) = folder.glob("*.deb")
    return deb


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    harness.run("cmake", "--install", harness.BUILD, "--prefix", folder, "--strip")
    return folder


def capture_replay_and_diff(user, installed):
    moved = user.home / "moved to here"
    user.run("mv", installed, moved)

    def run(*command, **options):
        return user.run(*command, path=f"{moved}/bin:/usr/bin:/bin", **options)

    # Only the front end can find this program's headers, which are gone by the time it is replayed.
    run("mkdir", "work")
    for name, case in [("a", "program.headers_by_search_path"), ("b", "program.headers_by_search_path"),
                       ("other", "program.source_in_pieces")]:
        run("env", "-C", "work", "clcapture", "run", "-o", f"../{name}", "../fidelity", case)
    run("rm", "-r", "work")
    results = json.loads(run("clreplay", "a", "--no-bench", "--json"))["results"]
    assert {result["status"] for result in results} == {"exact"}
    assert json.loads(run("clinspect", "diff", "a", "b", "--json"))["same"]
    run("clinspect", "diff", "a", "other", status=1)
    (modules,) = moved.glob("lib/python3*/*-packages")
    assert (modules / "clcapture/__init__.pyi").exists() and (modules / "clcapture/py.typed").exists()
    script = "import clcapture; print(clcapture.open('a').launches[0].replay().status)"
    assert run("env", f"PYTHONPATH={modules}", "python3", "-c", script) == "exact\n"
    assert str(moved / "lib/libclcapture.so") in run("clcapture", "env")


def unpack_and_hide_the_checkout(package, user, folder):
    shutil.copy(package, user.home)
    user.run("dpkg-deb", "--extract", package.name, folder)
    user.confinement = hiding(harness.BUILD, harness.ROOT)
    if user.confinement is None:
        pytest.skip("hiding the build tree needs a mount namespace, which this machine refuses")
    user.run("test", "-e", harness.tool("clcapture"), status=1)
    return user.home / folder / "usr"


def test_from_the_package(package, user):
    capture_replay_and_diff(user, unpack_and_hide_the_checkout(package, user, "my prefix"))


@pytest.mark.parametrize("page", manual.WALKTHROUGHS)
def test_a_page_shows_what_its_commands_print(package, user, page):
    usr = unpack_and_hide_the_checkout(package, user, "root")
    user.run("mkdir", "work")
    for command, shown in manual.commands((usr / "share/doc/clcapture" / page).read_text()):
        script = f"cd work && exec 2>&1 && {command.replace('/usr/share/', f'{usr}/share/')}"
        printed = user.run("bash", "-c", script, path=f"{usr}/bin:/usr/bin:/bin",
                           status=manual.exit_status(page, command))
        assert manual.shows(shown, printed.replace(str(usr), "/usr")), f"$ {command}\n{printed}"
    if page == "docs/tutorial.md":
        results = json.loads((user.home / "work/results.json").read_text())
        assert results["findings"][0]["kind"] == "race" and results["lines"]
        assert (user.home / "work/report.html").stat().st_size > 0


def test_the_installed_manual_has_all_that_it_links_to(prefix):
    assert manual.broken_links(prefix / "share/doc/clcapture") == []


@harness.full_only
def test_from_a_clone(user):
    """Builds the last commit, and not the working tree."""
    origin = user.home / "origin.git"
    harness.run("git", "clone", "--bare", "--no-local", harness.ROOT, origin)
    user.take(origin)
    user.run("git", "clone", f"file://{origin}", "my clone")
    user.run("env", "-C", "my clone", "cmake", "--preset", "default", "-DBUILD_TESTING=OFF",
             "-DCMAKE_CXX_FLAGS_RELEASE=-O0")
    user.run("cmake", "--build", "my clone/build", "--parallel", os.cpu_count(), timeout=3000)
    user.run("cmake", "--install", "my clone/build", "--prefix", user.home / "my prefix")
    user.run("rm", "-rf", "my clone", origin)
    capture_replay_and_diff(user, "my prefix")


def test_the_package_names_what_it_needs_and_holds(package):
    field = harness.run("dpkg-deb", "--field", package, "Depends").stdout
    depends = set(re.findall(r"(?:^|[,|] )([^\s,]+)", field))
    assert {"libc6", "libdw1", "ocl-icd-libopencl1"} <= depends and "libclang1-" in field
    assert not [name for name in depends if name.endswith("-dev")]
    listing = harness.run("dpkg-deb", "--contents", package).stdout
    assert all(line.split()[1] == "root/root" and line[7:9] == "r-" for line in listing.splitlines())
    for file in ["zsh/vendor-completions/_clreplay", "doc/clcapture/docs/install.md",
                 "doc/clcapture/third-party/node-d3.txt", "doc/clcapture/third-party/pybind11-dev.txt",
                 "doc/clcapture/third-party/zlib1g-dev.txt"]:
        assert f"./usr/share/{file}\n" in listing


def test_no_installed_file_names_the_checkout(prefix):
    files = [file for file in prefix.rglob("*") if file.is_file()]
    assert prefix / "lib/libclcapture.so" in files
    places = [f"{harness.ROOT}/".encode(), f"{harness.BUILD}/".encode()]
    assert not [file for file in files if any(place in file.read_bytes() for place in places)]


@pytest.mark.parametrize("tool", TOOLS)
def test_the_manual_page_has_every_option(prefix, tool):
    help_text = harness.run(harness.tool(tool), "--help").stdout
    for subcommand in re.findall(r"^  (\w+)", help_text.partition("Subcommands:")[2], re.MULTILINE):
        help_text += harness.run(harness.tool(tool), subcommand, "--help").stdout
    page = harness.run("groff", "-man", "-Tascii", "-ww", "-P-cbou", prefix / f"share/man/man1/{tool}.1")
    assert page.stderr == ""
    assert set(re.findall(r"--[a-z-]+", page.stdout)) == set(re.findall(r"--[a-z-]+", help_text))


COMPLETIONS = [
    ("clcapture do", "doctor"),
    ("clcapture run --rej", "--reject-binaries"),
    ("clcapture run -o x --snapshot nonf", "nonfinite"),
    ("clreplay x --no-b", "--no-bench"),
    ("clinspect export x --format oc", "oclgrind"),
    ("clinspect x --so", "--sort"),
]


@pytest.mark.parametrize("typed, completed", [*COMPLETIONS, ("clcapture run --via = l", "layer"),
                                              ("clcapture run -- app --rej", "")])
def test_bash_completion(prefix, typed, completed):
    tool = typed.split()[0]
    script = f'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _{tool}; echo "${{COMPREPLY[*]}}"'
    done = harness.run("bash", "-c", script, prefix / "share/bash-completion/completions" / tool,
                       *typed.split())
    assert (done.stdout.strip(), done.stderr) == (completed, "")


@pytest.mark.parametrize("typed, completed", COMPLETIONS)
def test_zsh_completion(prefix, tmp_path, typed, completed):
    # In a terminal: press Tab, then put "print" before the line and run it.
    (tmp_path / ".zshrc").write_text(f"fpath=({prefix}/share/zsh/site-functions $fpath)\n"
                                     "autoload compinit; compinit -u -D; bindkey -e; PS1='ready '\n")
    script = r"""zmodload zsh/zpty; zpty shell zsh -d -i; zpty -r shell seen '*ready *'
                 zpty -w shell "$0"$'\t\x01print -r -- >line \x05; exit'
                 zpty -r shell >/dev/null; cat line"""
    done = harness.run("zsh", "-fc", script, typed, env={"ZDOTDIR": str(tmp_path), "TERM": "xterm"},
                       cwd=tmp_path, timeout=60)
    assert done.stdout.split()[-1].rstrip("=") == completed
