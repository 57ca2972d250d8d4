"""The default `study`: one person answers each step with keys, at their own pace."""
