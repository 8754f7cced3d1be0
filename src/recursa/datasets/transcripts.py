"""A model's own words, out of a chat or a text that may repeat the prompt.

Prompts show an example answer, which must earn nothing when it comes back.
"""

import re
from collections.abc import Mapping

from recursa.core.integers import to_text

_ASSISTANT_TURNS = (
    *("<|im_start|>assistant", "assistant<|end_header_id|>", "<start_of_turn>model", "[/INST]"),
    *(f"<{bar}{name}{bar}>" for bar in "|｜" for name in ("Assistant", "assistant")),
    *("\nassistant\n", "Assistant:"),
)
_EXAMPLE = re.compile(
    r"tags?[,.]? \(?(?:[Ff]or example|e\.g\.)[,:]? ?<answer>[^<]{0,200}</answer>",
)
_TURN_END = re.compile(r"<\|(?:im_end|endoftext|eot_id|end)\|>|<end_of_turn>|</s>")


def own_words(completion: object, prompt: object = None) -> str:
    """The assistant's last turn in `completion`, which is text or a list of chat messages."""
    text = _text(completion, "assistant")
    if asked := _text(prompt, "user").strip():
        text = text.lstrip().removeprefix(asked)
    for start in _ASSISTANT_TURNS:
        text = text.rpartition(start)[2]
    return _TURN_END.sub("", _EXAMPLE.sub("", text))


def _text(chat: object, role: str) -> str:
    if hasattr(chat, "tolist"):  # pandas holds lists and numbers as NumPy's.
        chat = chat.tolist()
    if isinstance(chat, str):
        return chat
    if isinstance(chat, bytes):  # Parquet from a writer that does not mark text.
        return chat.decode(errors="replace")
    if isinstance(chat, int | float):
        return to_text(chat) if isinstance(chat, int) else str(chat)
    messages = [chat] if isinstance(chat, Mapping) else chat
    if not isinstance(messages, list | tuple):
        return ""
    if len(messages) == 1 and isinstance(messages[0], str):
        return messages[0]
    turns = [m for m in messages if isinstance(m, Mapping) and m.get("role", role) == role]
    content = turns[-1].get("content") if turns else None
    if isinstance(content, list):  # The parts of a message that may also hold pictures.
        texts = (part.get("text") for part in content if isinstance(part, Mapping))
        return "".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""
