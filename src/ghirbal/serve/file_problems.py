"""Why a file cannot be read, as a code that the page words in the moderator's language."""

import re

from ghirbal.serve.limits import Refusal

# How the reader's message begins or goes on, for each cause.
_CAUSES = {
    "text_column": r"Cannot tell which column|There is no column|Column \d+ holds lists",
    "several_sheets": "Cannot tell which (sheet|list)",
    "empty_file": r"\{file\} is empty",
    "encoding": r"\{file\} is (not UTF-8|mostly)",
    "not_posts": r"\{file\} is (not text|in Weka|not the \S+ file)",
    "damaged_file": r"\{file\} (cannot be read as|is a damaged)",
    "bad_line": r"(Line|Row|A quote that opens line) (?P<line>[\d,]+) of",
    "too_much": r"(A row|A sheet) of|A post has|\{file\} (has [\d,]+ columns|decompresses|holds [\d,]+ bytes)",
}
# How the reader tells users of the command to choose.
_OPTIONS = {
    r"with --text \(text= in Python\)": "as the text column",
    r", or name its encoding with --encoding .*": ".",
}


def file_refusal(message: str, name: str, columns: list[str]) -> Refusal:
    """`message` is the reader's, with {file} for the file's name."""
    code, values = "unreadable_file", {}
    for cause, pattern in _CAUSES.items():
        if found := re.match(pattern, message):
            code, values = cause, found.groupdict()
            break
    for pattern, wording in _OPTIONS.items():
        message = re.sub(pattern, wording, message)
    return Refusal(422, message.replace("{file}", name), code, values | {"columns": columns})
