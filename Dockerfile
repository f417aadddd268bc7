# The service. See docs/serving.md.
FROM python:3.15-slim AS build
# Give serve,neural for a transformer.
ARG EXTRAS=serve
COPY . /source
RUN python -m venv /opt/ghirbal \
    && /opt/ghirbal/bin/pip install --no-cache-dir --only-binary :all: --constraint /source/constraints.txt "/source[${EXTRAS}]"

FROM python:3.15-slim
COPY --from=build /opt/ghirbal /opt/ghirbal
ENV PATH=/opt/ghirbal/bin:$PATH
# Compiled kernels and converted models go to ~/.cache. Made here, so that a volume on it belongs to the user.
RUN useradd --create-home --uid 10001 ghirbal && install -d -o ghirbal /home/ghirbal/.cache
USER 10001
WORKDIR /home/ghirbal
EXPOSE 8000
HEALTHCHECK --start-period=2m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["ghirbal", "serve", "--host", "0.0.0.0"]
CMD ["/model"]
