// Loaded first by Node under Wine, in place of what Wine 8 or this machine lacks.
/* eslint-disable @typescript-eslint/no-require-imports -- Node loads this file with --require */
const { ChildProcess } = require('node:child_process');
const Module = require('node:module');
const { Socket } = require('node:net');

// A hidden console has no title, and Node aborts when it is asked for one.
process.title = 'node';

// With the options for keep-alive, which `fetch` sets, no socket connects.
Socket.prototype.setKeepAlive = function () {
  return this;
};

// Node flushes an ended pipe on another thread, and Wine's server can crash if the pipe is closed meanwhile.
const { _final, _destroy } = Socket.prototype;
const flushes = new WeakMap();
Socket.prototype._final = function (done) {
  if (this.connecting || this._handle?.constructor.name !== 'Pipe') return _final.call(this, done);
  flushes.set(this, new Promise((resolve) => _final.call(this, resolve)).then(done));
};
Socket.prototype._destroy = function (...args) {
  if (!flushes.has(this)) return _destroy.apply(this, args);
  flushes.get(this).then(() => _destroy.apply(this, args));
};

// The editor's server reads the registry through an addon that only Windows can compile.
const load = Module._load;
Module._load = (name, ...rest) => (name.endsWith('winregistry.node') ? { GetStringRegKey() {} } : load(name, ...rest));

// The tests give their programs an environment of their own.
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  const envPairs = options.envPairs.filter((pair) => !pair.startsWith('NODE_OPTIONS='));
  return spawn.call(this, {
    ...options,
    envPairs: [...envPairs, `NODE_OPTIONS=--require ${JSON.stringify(__filename)}`],
  });
};
