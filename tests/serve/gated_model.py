"""A classifier for the services under test. WAIT in a post holds it at a gate, and BREAK makes it fail."""

import time
from pathlib import Path


class Gated:
    classes_ = ("clean", "offensive")

    def predict_proba(self, texts):
        while any("WAIT" in text for text in texts) and Path("closed").exists():
            Path("waiting").touch()
            time.sleep(0.01)
        if any("BREAK" in text for text in texts):
            raise ValueError(f"cannot read {texts}")
        risks = [0.9 if "حمار" in text else len(text) / 1000 for text in texts]
        return [[1 - risk, risk] for risk in risks]


model = Gated()
renamed = Gated()
renamed.classes_ = ("normal", "abusive")
