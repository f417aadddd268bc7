"""The character network: it trains with torch, and scores without it."""
