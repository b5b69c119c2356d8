"""The `rooflight-device` command."""
