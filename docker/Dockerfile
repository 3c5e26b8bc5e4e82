# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim-bookworm

# Java reads systematic names, MOPAC gives PM6 descriptors, and RDKit's drawing links to the rest.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends default-jre-headless libexpat1 libxext6 libxrender1 mopac \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home partdb \
    && install --directory --owner partdb --group partdb --mode 700 /data

COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt /source

USER partdb
WORKDIR /home/partdb
ENV PARTDB_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["partdb"]
CMD ["serve", "--only", "web", "--host", "0.0.0.0"]
