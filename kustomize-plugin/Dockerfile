# From the root of the checkout:
#   docker build -f kustomize-plugin/Dockerfile -t prunelint:local .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/prunelint ./cmd/prunelint
# kustomize and kpt ask for the user by name.
RUN mkdir /out/etc \
 && echo 'nobody:x:65534:65534:nobody:/:' > /out/etc/passwd \
 && echo 'nobody:x:65534:' > /out/etc/group

FROM scratch
COPY --from=build /out/ /
USER nobody
ENTRYPOINT ["/prunelint"]
CMD ["fn"]
