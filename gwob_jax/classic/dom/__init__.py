"""The tensor DOM that forms and shops are made of: nodes, pages, their observation and their pictures."""
