# From the repository's root: docker build -f deploy/Dockerfile -t regression-exporter:0.2.0 .
FROM python:3.11.13-slim-bookworm AS build
ARG EXTRAS=mysql,duckdb,clickhouse,trino,estimate
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY exporter exporter
COPY dashboards dashboards
RUN python -m venv /opt/regression-exporter \
    && /opt/regression-exporter/bin/pip install --no-cache-dir --constraint requirements.lock ".[$EXTRAS]"

FROM python:3.11.13-slim-bookworm
# LightGBM needs OpenMP. A new volume takes the owner of the directory that it is mounted on.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner 65534 --group 65534 /config /history
COPY --from=build /opt/regression-exporter /opt/regression-exporter
ENV PATH=/opt/regression-exporter/bin:$PATH
USER 65534:65534
EXPOSE 19780
ENTRYPOINT ["regression-exporter"]
CMD ["run", "--config.file=/config/config.yml", "--web.listen-address=:19780"]
