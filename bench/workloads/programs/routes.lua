-- SPDX-License-Identifier: MIT
-- Builds graphs of tables and searches them, spelling out each route.
math.randomseed(1)
for map = 1, 4 do
	local towns = {}
	for i = 1, tonumber(arg[1]) do
		towns[i] = { name = "town" .. i, roads = {} }
	end
	for _, town in ipairs(towns) do
		for i = 1, 4 do
			town.roads[i] = { to = towns[math.random(#towns)] }
		end
	end

	local queue, routes = { towns[1] }, { [towns[1]] = towns[1].name }
	for _, town in ipairs(queue) do
		for _, road in ipairs(town.roads) do
			if not routes[road.to] then
				routes[road.to] = routes[town] .. ">" .. road.to.name
				queue[#queue + 1] = road.to
			end
		end
	end
	print(map, #queue, routes[queue[#queue]])
end
