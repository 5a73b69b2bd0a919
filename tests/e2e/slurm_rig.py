"""A real Slurm with two nodes, on the loopback device of a network namespace of its own."""

import os
import pwd
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from helpers import script, wait_for

NODES = ("n1", "n2")

# The short times let a dead node be noticed, and its task start again, within seconds.
CONFIGURATION = """
ClusterName=rig
SlurmctldHost=head(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
SlurmdTimeout=9
ReturnToService=2
MaxArraySize=8
GresTypes=gpu
StateSaveLocation={root}/state
SlurmdSpoolDir={root}/spool-%n
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/%n.pid
NodeName=n1 NodeAddr=127.0.0.1 Port=17001 CPUs=1 Gres=gpu:1
NodeName=n2 NodeAddr=127.0.0.1 Port=17002 CPUs=1 Gres=gpu:1
PartitionName=work Nodes=n1,n2 MaxTime=60
"""


class NoNamespace(Exception):
    pass


class Slurm:
    """Each machine has its own host name and process ids, so it can die whole, as in a power cut. All of
    them end when their standard input closes, and so with this process."""

    def __init__(self):
        self.machines = {}
        # Not under pytest's directory: the path of a socket must be short.
        self.root = Path(tempfile.mkdtemp(prefix="slurm-"))
        self.env = {"SLURM_CONF": str(self.root / "slurm.conf"), "PATH": f"{os.defpath}:/usr/sbin:/sbin"}
        self.as_user = [] if os.geteuid() == 0 else ["--user", "--map-current-user", "--keep-caps"]

    def start(self):
        # Without the second address, name look-up finds no usable interface.
        network = "ip link set lo up && ip address add 127.0.0.2/8 dev lo"
        self.boot("network", ["unshare", *self.as_user, "--net"], network)
        self.enter = [shutil.which("nsenter"), f"--target={self.machines['network'].pid}", "--net"]
        self.enter += ["--user", "--preserve-credentials"] if self.as_user else []
        for name in ("sbatch", "srun", "squeue", "scancel", "scontrol", "sinfo"):
            script(self.root / "bin" / name, f'exec {shlex.join(self.enter)} /usr/bin/{name} "$@"')
        user = pwd.getpwuid(os.geteuid()).pw_name
        (self.root / "slurm.conf").write_text(CONFIGURATION.format(root=self.root, user=user))
        (self.root / "gres.conf").write_text("Name=gpu File=/dev/null Flags=nvidia_gpu_env\n")
        self.power_on("head")
        self.revive()

    def boot(self, name, namespaces, body):
        with open(self.root / f"{name}.log", "a") as log:
            self.machines[name] = subprocess.Popen(
                [*namespaces, "sh", "-c", f"{body} && echo ready && cat; exit"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self.env,
            )
        if self.machines[name].stdout.readline() != b"ready\n":
            said = (self.root / f"{name}.log").read_text().strip()
            raise NoNamespace(said) if said.startswith(("unshare:", "nsenter:")) else RuntimeError(said)

    def power_on(self, name):
        daemon = f"slurmd -D -b -N {name}" if name in NODES else "slurmctld -D -i"
        namespaces = [*self.enter, "unshare", *self.as_user, "--uts", "--pid", "--fork", "--mount-proc"]
        self.boot(name, namespaces, f"hostname {name} && {{ {daemon} >&2 & }}")

    def power_off(self, name):
        self.machines.pop(name).communicate()

    def revive(self):
        """Brings back what a test killed, and waits until the cluster is idle."""
        for name in {"head", *NODES} - set(self.machines):
            self.power_on(name)
        wait_for(lambda: self.ask("sinfo", "-hNo", "%T", check=False) == ["idle", "idle"], pause=0.3)

    def ask(self, name, *args, check=True):
        command = [self.root / "bin" / name, *map(str, args)]
        done = subprocess.run(command, env=self.env, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.splitlines()

    def queue(self, fields="%i"):
        return self.ask("squeue", "--noheader", "--array", f"--format={fields}")

    def close(self):
        for name in reversed(list(self.machines)):
            self.power_off(name)
        shutil.rmtree(self.root)
