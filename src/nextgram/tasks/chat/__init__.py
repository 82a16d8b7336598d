"""A chatbot: `topics` finds what a message is about, `drafting` grows replies, `Chat` picks one."""

from nextgram.tasks.chat.conversation import Chat

__all__ = ["Chat"]
