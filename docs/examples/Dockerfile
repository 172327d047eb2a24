# An image for Claude Code. lazy never pulls or builds an image, so build this yourself:
#
#   docker build -t lazy-agent docs/examples
#
# and name it in lazy.toml:
#
#   [agent]
#   name = "claude"
#   [runner]
#   type = "docker"
#   image = "lazy-agent"
#
# Put no key in the image: the gates run in it too. See docs/security.md.
FROM docker.io/library/node:26-slim

# Add what your project builds and tests with. Install it outside any home directory, because lazy
# sets the user and HOME, and replaces ENTRYPOINT.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git procps ripgrep \
    && rm -rf /var/lib/apt/lists/*

# Or @openai/codex, or @google/gemini-cli.
RUN npm install --global @anthropic-ai/claude-code
ENV DISABLE_AUTOUPDATER=1
