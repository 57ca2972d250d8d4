"""The study file's table `pay`: what each outcome earns, in numbers and in words."""

from pathlib import Path
from typing import Literal

from cogzoo.study.schema import ParticipantRow
from cogzoo.study.store import change, edit, only_server, read_study
from cogzoo.study.web.sections import LARGEST, Amount, Section
from cogzoo.support.rows import Row

_EARLY_ENDS = {
    "no_partner": "no partner comes",
    "partner_left": "your partner leaves",
    "dropped": "you leave or stay away after your first trial",
}


class Pay(Section):
    currency: str = "$"
    per_success: Amount = 0
    max_bonus: Amount = LARGEST
    partial: Amount = 0
    partial_per_condition: Amount = 0
    partial_for: list[Literal["no_partner", "partner_left", "dropped"]] = ["no_partner", "partner_left", "dropped"]

    def earned(self, person: ParticipantRow) -> float:
        return round(min(self.per_success * person["successes"], self.max_bonus), 2)

    def bonus(self, outcome: str, person: ParticipantRow) -> float:
        """What is paid as a bonus. Only someone who completes the study gets Prolific's reward as well."""
        left_before_playing = outcome == "dropped" and not person["trials"]
        if outcome not in self.partial_for or left_before_playing:
            return self.earned(person)
        return max(self.earned(person), round(self.partial + self.partial_per_condition * person["conditions"], 2))

    def money(self, amount: float) -> str:
        """A rate may have fractions of a penny."""
        return self.currency + (f"{amount:.2f}" if round(amount, 2) == amount else f"{amount:g}")

    def terms(self, has_partners: bool) -> list[str]:
        """For the participant, before play."""
        lines = []
        if self.per_success:
            limit = f", up to {self.money(self.max_bonus)} in all" if self.max_bonus < LARGEST else ""
            lines.append(f"Each success earns a bonus of {self.money(self.per_success)}{limit}.")
        ends = [_EARLY_ENDS[each] for each in self.partial_for if has_partners or each == "dropped"]
        if ends and (self.partial or self.partial_per_condition):
            more = f" and {self.money(self.partial_per_condition)} for each finished environment"
            amount = self.money(self.partial) + (more if self.partial_per_condition else "")
            lines.append(
                f"If {', or if '.join(ends)}, you get {amount} in place of the advertised reward, "
                "or your bonus so far if that is more."
            )
        if self.per_success and "dropped" not in self.partial_for:
            lines.append("If you leave early, you get your bonus so far, but not the advertised reward.")
        return lines


def close_out(database: Path) -> Row:
    """With the server stopped: everyone who has no outcome yet ends, with the pay that the study last offered."""
    read_study(database)  # a wrong path should leave no lock file
    with only_server(database, "Close sessions out on its live page, or stop it first."):
        stored = read_study(database)
        pay = Pay.read(stored.settings().get("pay", {}))
        bonuses = {each["id"]: pay.bonus("dropped", each) for each in stored.participants if not each["outcome"]}
        ends = [
            change("participants", who, phase="done", outcome="dropped", bonus=bonus) for who, bonus in bonuses.items()
        ]
        edit(database, ends)
    return {"closed_out": len(bonuses), "amount": float(sum(bonuses.values()))}
