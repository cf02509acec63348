"""The words that firms send each other. The compiled state holds only unread counts."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Message:
    id: int
    day: int
    sender: str
    recipient: str
    title: str
    body: str


@dataclass
class Mail:
    messages: list[Message] = field(default_factory=list)
    """All of them, in the order of their ids."""
    inboxes: dict[str, list[Message]] = field(default_factory=dict)
    read: set[int] = field(default_factory=set)
    offer_notes: dict[int, str] = field(default_factory=dict)
    return_reasons: dict[int, str] = field(default_factory=dict)

    def post(self, message: Message) -> None:
        self.messages.append(message)
        self.inboxes.setdefault(message.recipient, []).append(message)

    def newest_for(self, firm: str, count: int) -> list[Message]:
        return self.inboxes.get(firm, [])[: -count - 1 : -1]
