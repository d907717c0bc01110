-- What a user does and sees in Neovim, for script.lua to call. Lines count from 1.

-- Only a hang lasts this long.
local PATIENCE = 120000

-- Debian 12 has Neovim 0.7, which lacks this.
vim.lsp.start = vim.lsp.start or function(config)
  vim.lsp.buf_attach_client(0, vim.lsp.start_client(config))
end

local file
messages = {}
vim.lsp.handlers["window/showMessage"] = function(_, params) table.insert(messages, params.message) end

function same(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect(found) .. " is not " .. vim.inspect(expected))
end

function has(text, part)
  assert(text:find(part, 1, true), "no " .. part .. " in " .. text)
end

function text()
  return table.concat(vim.api.nvim_buf_get_lines(file, 0, -1, true), "\n")
end

-- Each diagnostic as "LINE SEVERITY [the text that it underlines] MESSAGE".
function marks()
  local found = {}
  for _, it in ipairs(vim.diagnostic.get(file)) do
    local _, lines = pcall(vim.api.nvim_buf_get_text, file, it.lnum, it.col, it.end_lnum, it.end_col, {})
    local under = type(lines) == "table" and table.concat(lines, "\n") or "?"
    local severity = vim.diagnostic.severity[it.severity]
    table.insert(found, ("%d %s [%s] %s"):format(it.lnum + 1, severity, under, it.message))
  end
  return found
end

function await(holds)
  assert(vim.wait(PATIENCE, holds, 10), "waited in vain, with " .. vim.inspect({ marks(), messages, text() }))
end

-- Waits until the diagnostics are just these, in any order. Each is given by its beginning.
function sees(...)
  local expected = { ... }
  await(function()
    local found = marks()
    for _, start in ipairs(expected) do
      if #vim.tbl_filter(function(it) return vim.startswith(it, start) end, found) == 0 then return false end
    end
    return #found == #expected
  end)
end

-- Waits for a text in a message, or in a file that the server has opened.
function is_shown(part)
  await(function()
    local window = vim.api.nvim_get_current_buf() == file and {} or vim.api.nvim_buf_get_lines(0, 0, -1, true)
    return (table.concat(messages) .. table.concat(window, "\n")):find(part, 1, true) ~= nil
  end)
  vim.api.nvim_set_current_buf(file)
end

-- Puts the cursor at the `^` of the first place that reads like `place`.
function go(place)
  local start = assert(text():find((place:gsub("%^", "")), 1, true), "no " .. place)
  local before = text():sub(1, start + (place:find("^", 1, true) or 1) - 2)
  local _, line_ends = before:gsub("\n", "")
  vim.api.nvim_win_set_cursor(0, { line_ends + 1, #before:match("[^\n]*$") })
end

function replace(old, new)
  go(old)
  local line, column = unpack(vim.api.nvim_win_get_cursor(0))
  vim.api.nvim_buf_set_text(file, line - 1, column, line - 1, column + #old, vim.split(new, "\n"))
end

function save()
  vim.cmd("silent write")
end

-- The result of a request about the cursor's place, or nil and the server's refusal.
function ask(method, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, reply = next(assert(vim.lsp.buf_request_sync(file, "textDocument/" .. method, params, PATIENCE)))
  local refusal = reply.error or reply.err
  return reply.result, refusal and refusal.message
end

-- Chooses from the menu of code actions.
function choose(title)
  local offered
  vim.ui.select = function(items, options, pick)
    offered = vim.tbl_map(options.format_item, items)
    for index, it in ipairs(offered) do
      if it == title then pick(items[index], index) end
    end
  end
  vim.lsp.buf.code_action()
  await(function() return offered ~= nil end)
  assert(vim.tbl_contains(offered, title), "no " .. title .. " among " .. vim.inspect(offered))
end

local has_passed, failure = xpcall(function()
  dofile("init.lua")
  vim.o.virtualedit = "onemore"
  vim.cmd("silent edit a\\ ü.ho")
  file = vim.api.nvim_get_current_buf()
  await(vim.lsp.buf.server_ready or function() return #vim.lsp.get_clients({ bufnr = file }) > 0 end)
  dofile("script.lua")
end, debug.traceback)
io.stderr:write(has_passed and "the script has ended" or failure, "\n")
vim.cmd(has_passed and "qall!" or "cquit")
