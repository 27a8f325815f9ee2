"""Packs the C# binding, and runs what needs more than a project build. mk/csharp.mk calls it."""
