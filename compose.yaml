services:
  todo-context:
    build: .
    image: todo-context
    restart: unless-stopped
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      # Callers through a published port are not loopback, so they need it.
      TODO_CONTEXT_TOKEN: ${TODO_CONTEXT_TOKEN:?set it to a long random secret}
    volumes:
      - todo-data:/data
    read_only: true
    cap_drop: [ALL]

volumes:
  todo-data:
    name: todo-data
