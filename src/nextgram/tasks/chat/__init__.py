"""A chatbot: `topics` finds what a message is about, and `conversation` answers it."""

from nextgram.tasks.chat.conversation import Chat

__all__ = ["Chat"]
