"""`dmxseal translate`, run and watched like a gateway."""
from .gateway import PROGRAM, Gateway, flags
from .waiting import until

PASSPHRASE = "SigNetT3stVector1!"
ESTA_ID = "0x7FF0"


class Translator(Gateway):
    """`source` and `sink` are like "sacn:eth0". Other options are as for flags()."""

    def __init__(self, host, source, sink, passphrase=PASSPHRASE, **options):
        super().__init__(host, state=options.get("state"))
        self.name = f"{host.name}-{source}-to-{sink}"
        self.shared_state = self.state
        self.state = self.state / f"translate-{source}-to-{sink}".replace(":", "-")
        self.secret = host.lab.path(f"{self.name}.txt")
        self.secret.write_bytes(passphrase.encode() if isinstance(passphrase, str) else passphrase)
        self.secret.chmod(0o600)
        self.options = {"from": source, "to": sink, "universes": "1-3,150",
                        "passphrase_file": self.secret, "state": self.shared_state,
                        "esta_id": ESTA_ID if sink.startswith("sig-net") else None, **options}

    def _words(self):
        return [*self.program, "translate", *flags(**self.options)]

    def start(self, wait=True, **process_options):
        self.process = self.host.start(*self._words(), name=self.name, **process_options)
        self.host.lab.defer(self.stop)
        if wait:
            until(self._answers, f"{self.name} to start")
        return self

    def run(self):
        return self.host.run(*self._words(), check=False)

    def command(self, name, *arguments, check=True):
        return self.host.run(PROGRAM, name, "--state", self.shared_state, *arguments, check=check)

    def status(self):
        return self.request(command="status")["translator"]
