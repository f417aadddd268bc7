"""Script tables, the tokenizer, profiles and restoration."""

from ghirbal.text.profile import Profile
from ghirbal.text.profiles import get_profile, normalize
from ghirbal.text.restoration.display import restore
from ghirbal.text.tokens import Token, tokenize

__all__ = ["Profile", "Token", "get_profile", "normalize", "restore", "tokenize"]
