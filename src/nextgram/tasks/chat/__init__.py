"""A chatbot: `topics` finds what a message is about, and `Chat` picks a draft that has it."""

from nextgram.tasks.chat.conversation import Chat

__all__ = ["Chat"]
