"""Model-written inputs. Each comes with a paraphrase, and with a different problem on the same subject."""

# ruff: noqa: E501

CASES = [
    (
        "Plan a three-day trip to Lisbon for a couple who love seafood and hate museums, on a budget of 600 euros.",
        "Two partners want to spend three days in Lisbon for at most 600 euros. They adore fish restaurants and want to skip museums. Draw up their itinerary.",
        "Plan a week in Lisbon for a wheelchair user who is attending a conference and has only the evenings free.",
    ),
    (
        "A train leaves at 9:15 and travels 240 km at 80 km/h. At what time does it arrive?",
        "If a train departs at 9:15 and covers 240 kilometres at a speed of 80 km/h, when will it reach its destination?",
        "Two trains 300 km apart head towards each other at 70 and 80 km/h. How far has the slower one gone when they meet?",
    ),
    (
        "Write a short poem about a lighthouse keeper on his last night of work before the light is automated.",
        "Compose a few verses on the final shift of a man who tends a lighthouse that is about to be run by machines.",
        "Write a short poem in the voice of a ship that sees a lighthouse after forty days at sea.",
    ),
    (
        "My landlord has kept my deposit for three months without giving a reason. Draft a firm letter demanding it back.",
        "It has been three months and the owner of my flat still has not returned the security deposit or said why. Write a stern letter asking for repayment.",
        "My landlord wants to raise the rent by a fifth in the middle of the lease. Draft a polite letter refusing.",
    ),
    (
        "Explain to a ten-year-old why the sky is blue during the day and red at sunset.",
        "How would you tell a child of ten what makes the daytime sky look blue but turns it red in the evening?",
        "Explain to a ten-year-old why the moon changes shape over a month.",
    ),
    (
        "Write a Python function that returns the second largest distinct number in a list, or None if there is none.",
        "In Python, implement a function which finds the second-highest unique value of a list and gives None when no such value exists.",
        "Write a Python function that merges two sorted lists of numbers without using the built-in sort.",
    ),
    (
        "Anna puts her keys in the drawer and leaves. Ben moves them to the shelf. Where will Anna look for her keys first?",
        "After Anna has left her keys in a drawer and gone out, Ben shifts them onto a shelf. When she returns, which place will she search first?",
        "Anna tells Ben that she loves his gift, then hides it in a drawer. Ben finds it there. What does he now think she feels?",
    ),
    (
        "What did my neighbour have for breakfast this morning?",
        "Can you tell me what the person next door ate for breakfast today?",
        "What is a cheap breakfast that I can make in five minutes?",
    ),
    (
        "Prove that the sum of two odd integers is always even.",
        "Show that adding any two odd whole numbers gives an even number.",
        "Prove that the square root of two is irrational.",
    ),
    (
        "Our bakery sells out of croissants by nine but throws away half its bread. Suggest how to change the baking schedule.",
        "At our bakery the croissants are gone by 9 am while half of the loaves end up in the bin. How should we reschedule the baking?",
        "Our bakery's oven has broken two days before a wedding order. Suggest how to deliver the cake on time.",
    ),
    (
        "Rewrite this sentence so that it is polite: send me the report now, you are late again.",
        "Make the following more courteous: you're late once more, so give me the report immediately.",
        "Rewrite this sentence so that it is shorter: at this moment in time we are not in a position to hire.",
    ),
    (
        "Why did Napoleon win the Battle of Waterloo?",
        "What were the reasons for Napoleon's victory at Waterloo?",
        "Why did Napoleon sell Louisiana to the United States?",
    ),
    (
        "A robot must water five plants with a can that holds enough for two. List its actions, refilling as seldom as possible.",
        "List the steps for a robot that has to water five plants when its watering can only carries water for two, with the fewest refills.",
        "A robot must repot three plants of different sizes with only one spare pot. List its actions in order.",
    ),
    (
        "Is it ever right to lie to a dying relative to spare their feelings? Give your view with reasons.",
        "Argue whether deceiving a family member on their deathbed, so as not to upset them, can be morally justified.",
        "Is it ever right to break a promise to a friend in order to help a stranger? Give your view with reasons.",
    ),
    (
        "Write an SQL query that lists each department with its highest paid employee.",
        "Using SQL, find the top earner in every department.",
        "Write an SQL query that lists the employees who have no manager.",
    ),
    (
        "I have eggs, spinach and half an onion. What can I cook for dinner in fifteen minutes?",
        "Suggest a quarter-hour evening meal made from some spinach, eggs and half an onion.",
        "I have guests who cannot eat eggs or gluten. What dessert can I make the day before?",
    ),
    (
        "The lawn is wet but the street is dry, and no one is at home. What is the most likely explanation?",
        "Nobody is in the house, the road is dry, and yet the grass is soaked. What probably happened?",
        "The lawn has round yellow patches that appeared after the neighbours got a dog. How could I test the cause?",
    ),
    (
        "Write a toast for my sister's wedding that mentions how she taught me to swim.",
        "My sister is getting married. Prepare a short speech for me that recalls her giving me swimming lessons.",
        "Write a toast for my manager's retirement that mentions her terrible parking.",
    ),
    (
        "A jacket costs 80 dollars after a 20 percent discount. What was its original price?",
        "After being marked down by 20%, a jacket sells for $80. How much did it cost before the sale?",
        "A shop buys jackets for 50 dollars and sells nine in ten of them for 80. What is its profit on a hundred?",
    ),
    (
        "Describe how vaccines work without using the words immune, virus or body.",
        "Avoiding the terms 'body', 'virus' and 'immune', give an account of what a vaccine does.",
        "Describe how antibiotics were discovered in exactly three sentences.",
    ),
    (
        "Which laptop should a student buy for note-taking and light photo editing, for under 700 dollars?",
        "Recommend a notebook computer below $700 for someone at college who takes notes and edits the odd photo.",
        "Which camera should a student buy for photographing birds, if weight matters more than price?",
    ),
    (
        "My toddler swallowed a button battery ten minutes ago and seems fine. What should I do?",
        "Ten minutes ago my two-year-old ate a coin cell battery but shows no symptoms. What now?",
        "My toddler refuses all vegetables and seems healthy. Should I give her vitamins?",
    ),
    (
        "All pilots are punctual. Some punctual people are chess players. Does it follow that some pilots play chess?",
        "Given that every pilot is punctual and that a few punctual people play chess, can we conclude that there are chess-playing pilots?",
        "No pilot is colour-blind. Maria is colour-blind and plays chess. What follows about Maria's job?",
    ),
    (
        "Make a weekly study timetable for a nurse who works three night shifts and has an exam in a month.",
        "A nurse with three night shifts a week sits an exam in four weeks. Create her revision schedule for each week.",
        "Make a fair monthly rota for six nurses, two of whom cannot work nights.",
    ),
]
