-- Refuses a server on which redis.lua would fail halfway, or lose keys unawares. Changes nothing.

local info = redis.call('INFO')
local function fact(name)
  return string.match(info, '\n' .. name .. ':([^\r]*)')
end

local function refuse(text)
  return redis.error_reply('UNFIT ' .. text)
end

if tonumber(string.match(fact('redis_version'), '%d+')) < 7 then
  return refuse('it is version ' .. fact('redis_version') .. '; use Redis 7.0 or later, or Valkey')
end
if fact('cluster_enabled') == '1' then
  return refuse('it is part of a Redis Cluster; use a single server')
end
-- No key of ours expires, so the volatile policies leave them alone.
if fact('maxmemory') ~= '0' and string.match(fact('maxmemory_policy'), '^allkeys') then
  return refuse('its maxmemory-policy is ' .. fact('maxmemory_policy') .. '; set noeviction')
end

local key = 'throng:trial'
for _, command in ipairs({
  { 'CLIENT', 'ID' }, { 'CLIENT', 'UNBLOCK', '0' }, { 'EVALSHA', '0', '0' }, { 'HDEL', key, 'f' },
  { 'HGET', key, 'f' }, { 'HMGET', key, 'f' }, { 'HSET', key, 'f', 'v' }, { 'KEYS', key },
  { 'XADD', key, '*', 'f', 'v' }, { 'XRANGE', key, '-', '+' }, { 'XREAD', 'STREAMS', key, '0' },
  { 'XTRIM', key, 'MAXLEN', '0' },
}) do
  local is_known, is_allowed = pcall(redis.acl_check_cmd, unpack(command))
  if not (is_known and is_allowed) then
    return refuse('this user may not run ' .. table.concat(command, ' ') .. '; allow that command')
  end
end
return redis.call('UNLINK', key) -- A replica refuses this.
