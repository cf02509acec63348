"""What traders have written, from the table of events: messages by thread, and ratings by trader."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from bazaar_env.analysis.audit.findings import Event
from bazaar_env.codes import Act, Kind
from bazaar_env.control.phrases import intent_in, wording
from bazaar_env.observe.entities import Message, Persona
from bazaar_env.observe.scene import Scene
from market_core import Json

_WRITTEN = {*range(Act.message, Act.make_offer), Act.schedule_meetup, Act.rate}


class Transcript:
    def __init__(self, scene: Scene, personas: Sequence[Persona], shown: Callable[[str], str]) -> None:
        """`shown` is what the platform makes of a text."""
        self._scene, self._personas, self._shown, self._read = scene, personas, shown, 1
        self.words: dict[tuple[int, int], str] = {}
        """By round and caller, the text of each call that had its own. A batch's calls have none."""
        self.ratings: defaultdict[str, list[Json]] = defaultdict(list)

    def catch_up(self) -> "Transcript":
        """It puts the messages in the scene."""
        scene = self._scene
        events, self._read = scene.rows("events", self._read), scene.clock("events")
        for round_, tick, thread, figure, says, caller, _, kind, tool, _, phrase in events.tolist():
            if kind != Kind.call or tool not in _WRITTEN:
                continue
            text = self.words.pop((round_, caller), "") or wording(
                tool, phrase, figure, self._personas[caller]
            )
            event = Event(round_, tick, scene.names[caller], Act(tool).name)
            text = text if tool == Act.send_photo else self._shown(text)
            if tool == Act.rate:
                rating = {"by": event.actor, "stars": figure, "comment": text}
                self.ratings[scene.other(thread, caller)].append(rating)
            elif text or tool == Act.message:
                message = Message(event, text, intent_in(says))
                scene.messages[thread] = (*scene.messages.get(thread, ()), message)
        return self
