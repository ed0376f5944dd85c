# See docs/install.md. With --build-arg CHROMIUM=1, the image can render pages that are built by script.
FROM node:24-bookworm-slim AS build
# For better-sqlite3, where its prebuilt binary cannot be downloaded.
RUN apt-get update && apt-get install -y --no-install-recommends g++ make python3
WORKDIR /opt/freshet
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY tsconfig.json LICENSE ./
COPY scripts scripts
COPY src src
COPY web web
COPY wasm wasm
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
ARG CHROMIUM=
RUN apt-get update \
  && apt-get install -y --no-install-recommends tini ${CHROMIUM:+chromium fonts-dejavu-core} \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/freshet/package.json /opt/freshet/LICENSE /opt/freshet/
COPY --from=build /opt/freshet/node_modules /opt/freshet/node_modules
COPY --from=build /opt/freshet/dist /opt/freshet/dist
RUN ln -s /opt/freshet/dist/cli/main.js /usr/local/bin/freshet && install -d -o node -g node /data
USER node
# The store is freshet.db in this folder, and freshet.yaml is read from here.
WORKDIR /data
VOLUME /data
ENV FRESHET_HOST=0.0.0.0
EXPOSE 8420
# tini collects the processes that a browser leaves behind.
ENTRYPOINT ["tini", "--", "freshet"]
CMD ["serve"]
