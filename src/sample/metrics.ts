import {
  type CompleteRequestParams,
  type CompleteResult,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  type Resource,
  type ResourceTemplateType,
} from '@modelcontextprotocol/server';
import { JSON_TYPE, jsonContents } from './json-contents';

export const METRIC_TEMPLATE: ResourceTemplateType = {
  uriTemplate: 'metrics://{service}/{metric}',
  name: 'service-metric',
  title: 'Service metric',
  description: 'A week of one metric. The suggested metrics depend on the service.',
  mimeType: JSON_TYPE,
};

const METRICS = [
  { service: 'storefront', metric: 'page-views', unit: 'thousands', week: [212, 198, 205, 221, 264, 318, 301] },
  { service: 'storefront', metric: 'search-latency', unit: 'ms, p95', week: [88, 91, 87, 90, 104, 122, 117] },
  { service: 'checkout', metric: 'error-rate', unit: 'percent', week: [0.2, 0.1, 0.2, 3.8, 0.3, 0.2, 0.2] },
  { service: 'checkout', metric: 'payment-latency', unit: 'ms, p95', week: [410, 395, 402, 2950, 431, 455, 440] },
  { service: 'checkout', metric: 'orders', unit: 'orders', week: [1840, 1795, 1822, 1510, 2204, 2671, 2530] },
  { service: 'warehouse', metric: 'packing-time', unit: 'minutes, median', week: [34, 31, 33, 29, 41, 52, 47] },
  { service: 'warehouse', metric: 'stock-outs', unit: 'products', week: [2, 2, 1, 1, 3, 5, 4] },
];
const DAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];

export function readMetric(uri: string): ReadResourceResult | undefined {
  const found = METRICS.find(({ service, metric }) => uri === `metrics://${service}/${metric}`);
  if (!found) return undefined;
  const { week, ...about } = found;
  const values = Object.fromEntries(DAYS.map((day, index) => [day, week[index]]));
  return { contents: jsonContents(uri, { ...about, values }), ttlMs: 300_000, cacheScope: 'public' };
}

export function completeMetric({ ref, argument, context }: CompleteRequestParams): CompleteResult {
  const { name, value: typed } = argument;
  const isOurs = ref.type === 'ref/resource' && ref.uri === METRIC_TEMPLATE.uriTemplate;
  if (!isOurs || (name !== 'service' && name !== 'metric')) {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'No such template or variable.');
  }
  const service = name === 'metric' ? context?.arguments?.service : undefined;
  const candidates = METRICS.filter((entry) => !service || entry.service === service).map((entry) => entry[name]);
  const values = [...new Set(candidates)].filter((value) => value.includes(typed.toLowerCase()));
  return { completion: { values, total: values.length, hasMore: false } };
}

export const QUEUE: Resource = {
  uri: 'status://order-queue.json',
  name: 'order-queue.json',
  title: 'Order queue',
  description: 'Changes every few seconds, and announces it.',
  mimeType: JSON_TYPE,
};

const CHANGE_EVERY_MS = 3000;
const BACKLOG_FROM = 60;

/** An invented backlog that swells and drains. */
export class OrderQueue {
  #step = 0;
  #measuredAt = new Date();

  /** Returns the function that stops it. */
  start(onChange: () => void): () => void {
    const timer = setInterval(() => {
      this.#step++;
      this.#measuredAt = new Date();
      onChange();
    }, CHANGE_EVERY_MS).unref();
    return () => clearInterval(timer);
  }

  read(): ReadResourceResult {
    const waiting = Math.round(42 + 30 * Math.sin(this.#step / 3));
    const status = {
      queue: 'orders',
      state: waiting < BACKLOG_FROM ? 'healthy' : 'backlog',
      waiting,
      workers: waiting < BACKLOG_FROM ? 4 : 6,
      packedToday: 1280 + 7 * this.#step,
      measuredAt: this.#measuredAt.toISOString(),
    };
    return { contents: jsonContents(QUEUE.uri, status), ttlMs: 0, cacheScope: 'public' };
  }
}
