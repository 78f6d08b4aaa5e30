FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /todo-context . && mkdir /data

FROM scratch
COPY --from=build /todo-context /todo-context
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV TODO_CONTEXT_HOST=0.0.0.0 TODO_CONTEXT_DATA=/data/data.json
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=5s CMD ["/todo-context", "health"]
ENTRYPOINT ["/todo-context"]
CMD ["serve"]
