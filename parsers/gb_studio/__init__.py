"""Games made with GB Studio 3 or 4, which all run on its engine, GBVM."""
