"""Scrapy at its best on this job: links go through a seen-set before they become requests, and lxml is used bare."""

import json
import os
import resource
import sys
from urllib.parse import urljoin

import scrapy
from scrapy.crawler import CrawlerProcess

seeds = sys.argv[1:]
seen = set(seeds)
totals = {"pages": 0, "characters": 0}


class Manual(scrapy.Spider):
    name = "manual"

    async def start(self):
        for seed in seeds:
            yield scrapy.Request(seed, dont_filter=True)

    def parse(self, response):
        root = response.selector.root
        totals["pages"] += 1
        totals["characters"] += len(root.xpath("string(//body)"))
        origin = "/".join(response.url.split("/")[:3]) + "/"
        for href in {href.partition("#")[0] for href in root.xpath("//a/@href")}:
            url = urljoin(response.url, href)
            if url.startswith(origin) and url.endswith(".html") and url not in seen:
                seen.add(url)
                yield scrapy.Request(url, dont_filter=True)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": 4 * len(seeds),
        "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
        "COOKIES_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": False,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Manual)
process.start()

print(json.dumps(totals))
usage = resource.getrusage(resource.RUSAGE_SELF)
report = {"userCPUTime": usage.ru_utime * 1e6, "systemCPUTime": usage.ru_stime * 1e6, "maxRSS": usage.ru_maxrss}
os.write(3, json.dumps(report).encode())
