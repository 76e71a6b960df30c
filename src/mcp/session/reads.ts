import { ProtocolError } from '@modelcontextprotocol/client';
import type { ReadReply, ReadRequest } from '../../core/model/connection';
import { cancelled, isFailure } from '../../core/model/failure';
import { ERROR_CODES } from '../wire/error-codes';
import { parsePagesToVisit, parseReadReply } from '../wire/reads';
import { LegacyQuestions } from './legacy-questions';
import type { Call, Session } from './session';

const KINDS: Call['kinds'] = { [ERROR_CODES.invalidParams]: 'not-found', [ERROR_CODES.resourceNotFound]: 'not-found' };

export function createReader(session: Session): (request: ReadRequest) => Promise<ReadReply> {
  const questions = session.isModern ? undefined : new LegacyQuestions(session);
  return (request) => (questions ? readLegacy(questions, request) : readModern(session, request));
}

async function readModern(session: Session, { uri, round, signal }: ReadRequest): Promise<ReadReply> {
  const inputResponses = round && Object.keys(round.answers).length > 0 ? round.answers : undefined;
  const params = { uri, inputResponses, requestState: round?.state };
  const result = await session.request({ method: 'resources/read', params, kinds: KINDS }, signal);
  return parseReadReply(round ? { ...result, ttlMs: 0 } : result);
}

async function readLegacy(questions: LegacyQuestions, request: ReadRequest): Promise<ReadReply> {
  const { uri, round } = request;
  // The only rounds of this era are pages to visit, and the server has no way to hear a refusal.
  if (Object.values(round?.answers ?? {}).some(({ action }) => action !== 'accept')) throw cancelled();
  try {
    const { result, asked } = await questions.read(
      { method: 'resources/read', params: { uri }, kinds: KINDS },
      request,
    );
    return parseReadReply(asked || round ? { ...result, ttlMs: 0 } : result);
  } catch (error) {
    if (isFailure(error) && error.code === ERROR_CODES.visitPageFirst && error.cause instanceof ProtocolError) {
      return parsePagesToVisit(error.cause.data);
    }
    throw error;
  }
}
