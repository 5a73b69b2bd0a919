# Two images, built from the repository's root; BASE may be any Debian or Ubuntu image.
#   docker build -f docker/Dockerfile --target test -t dejaroc-test .
#   docker build -f docker/Dockerfile --target server -t dejaroc-server .
ARG BASE=ubuntu:24.04

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/setup scripts/
RUN scripts/setup build
COPY . .
RUN --mount=type=cache,target=/var/cache/ccache \
    CCACHE_DIR=/var/cache/ccache scripts/build && cmake --install build --strip --prefix /staged
# The packages that hold the program's libraries have other names in every release.
RUN objdump -p /staged/bin/dejaroc | awk '$1 == "NEEDED" { print "*/" $2 }' \
    | xargs dpkg-query -S | grep -v '^diversion' | cut -d : -f 1 | sort -u > /libraries

FROM ${BASE} AS runtime
COPY --from=build /libraries /usr/local/share/dejaroc/libraries
RUN apt-get -qq update \
    && DEBIAN_FRONTEND=noninteractive xargs -a /usr/local/share/dejaroc/libraries \
       apt-get -qq install -y --no-remove --no-install-recommends \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home dejaroc \
    && install -d -o dejaroc -g dejaroc /work

FROM runtime AS server
COPY --from=build /staged/bin/dejaroc /usr/local/bin/
USER 10001:10001
WORKDIR /work
VOLUME /work
EXPOSE 8080
# Inside the container; what is published is the engine's choice.
ENV DEJAROC_LISTEN=0.0.0.0
ENTRYPOINT ["dejaroc", "serve"]

FROM runtime AS test
# For example hipcc, or what a ROCm tree's programs need.
ARG EXTRA_PACKAGES=""
RUN apt-get -qq update \
    && DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-remove --no-install-recommends \
       ca-certificates clang dejagnu g++ gdb gfortran make python3 ${EXTRA_PACKAGES} \
    && apt-get clean && rm -rf /var/lib/apt/lists/*
COPY --from=build /staged /usr/local
USER dejaroc
WORKDIR /work
CMD ["dejaroc", "run"]
