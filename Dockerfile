# The light server: `gistnlp serve` without torch. It needs GISTNLP_API_KEY. See docs/guides/serving.md.
FROM python:3.11-slim AS build
WORKDIR /source
COPY bin/constraints.txt ./
COPY lite lite
COPY fixtures/texts fixtures/texts
COPY gistnlp gistnlp
RUN python -m venv /opt/gistnlp \
    && /opt/gistnlp/bin/pip install --no-cache-dir --constraint constraints.txt "./lite[documents,serve]"

FROM python:3.11-slim
COPY --from=build /opt/gistnlp /opt/gistnlp
ENV PATH=/opt/gistnlp/bin:$PATH
RUN useradd --uid 10001 --create-home gistnlp
USER 10001
WORKDIR /home/gistnlp
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["gistnlp", "serve", "--host", "0.0.0.0"]
