# yaml-language-server: $schema=topology.schema.json
# A company of agents. Each folder in data/agents/ is a node, so they are not listed here.
# `myelin agent list` shows who works for whom, and `myelin chat --agent master` talks to the top.

models:
  default: {provider: ollama, model: "${MYELIN_MODEL:-qwen3:4b-instruct}", context: 16384}

apps:
  chat: {}

nodes:
  # A text file dropped in data/kernel/inbox/ becomes a message to the master.
  - id: front-desk
    type: template
    watch: ["inbox/*.txt"]
    emit: ["mail/master/request_*.json"]
    config:
      template: '{"type": "message", "source": "front-desk", "payload": {"text": {{json .text}}}}'
